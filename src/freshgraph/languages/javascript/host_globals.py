"""Names that JavaScript hosts and test runners provide.

Code that drops its own `fetch` or `Request` in favour of the host's is not broken.
"""

import re

from freshgraph.text import word_set

_NAMES = word_set("""
    AlgorithmIdentifier ArrayBufferLike ArrayBufferView BinaryType ChildNode ConstructorParameters
    DecompressionStream FormDataEntryValue NodeListOf ParentNode RequestCredentials bigint
    AbortController AbortSignal Animation ArrayBuffer ArrayLike AsyncDisposable Atomics Attr Audio
    Awaited BigInt Blob Body BodyInit Boolean BroadcastChannel Buffer BufferSource Bun Cache
    CacheStorage Capitalize Client Clipboard Comment CompressionStream Console Credential Crypto
    CryptoKey CryptoKeyPair DataTransfer DataView Date Deno Disposable Document DocumentFragment
    EventListener EventSource EventTarget Exclude Extract File FileList FileReader FormData Function
    Generator Headers HeadersInit History Image ImageData Infinity InstanceType Intl Iterable
    IterableIterator Iterator IteratorResult JSON JSX JsonWebKey KeyUsage Location Lock Lowercase
    Map Math MessageChannel MessagePort NaN Navigator NoInfer Node NodeJS NodeList NonNullable
    Notification Number Object Omit Option Parameters Partial Performance Pick Plugin Promise
    PromiseLike PropertyKey Proxy Range React Readonly ReadonlyMap ReadonlySet Record Reflect RegExp
    Report Request RequestInfo RequestInit Required Response ResponseInit ResponseType ReturnType
    Screen Selection Set ShadowRoot Storage String SubtleCrypto Symbol Temporal Text TextDecoder
    TextEncoder ThisType Touch URL URLPattern URLSearchParams Uncapitalize Uppercase WeakMap WeakRef
    WeakSet WebAssembly WebSocket Window Worker XMLHttpRequest $ __dirname __filename
    addEventListener after afterAll afterEach alert arguments assert atob before beforeAll
    beforeEach blur browser btoa caches cancelAnimationFrame chrome clearImmediate clearInterval
    clearTimeout close confirm console context crypto cy decodeURI decodeURIComponent describe
    dispatchEvent document encodeURI encodeURIComponent escape eval event expect expectTypeOf
    exports fetch focus getComputedStyle getSelection global globalThis history indexedDB isFinite
    isNaN it jQuery jest localStorage location matchMedia module name navigator open origin parent
    parseFloat parseInt performance postMessage print process prompt queueMicrotask
    removeEventListener reportError requestAnimationFrame requestIdleCallback require screen scroll
    scrollTo self sessionStorage setImmediate setInterval setTimeout status stop structuredClone
    suite test top undefined unescape vi window
    Algorithm BlobPart CSS CallableFunction CharacterData ClientRect ClipboardItem Clients Cypress
    CookieStore DisposableStack DocumentType EffectTiming ElementInternals External FillMode
    FinalizationRegistry FocusOptions FontFace Gamepad Highlight IArguments IdleDeadline ImportMeta
    InsertPosition KeyFormat KeyType Keyframe MimeType NodeFilter OffscreenCanvas Origin Path2D
    PropertyDescriptor ProxyHandler PushManager PushSubscription QueuingStrategy ReadyState
    ReferrerPolicy RequestCache RequestMode RequestPriority RequestRedirect Sanitizer Scheduler
    ServiceWorker ShareData SharedWorker StyleSheet TextMetrics TextTrack TimerHandler TouchList
    Transferable Transformer TreeWalker ValidityState VisualViewport VoidFunction WeakKey
    XMLSerializer assertType bench cancelIdleCallback closed createImageBitmap customElements
    devicePixelRatio external fail fdescribe fit frames importScripts innerHeight innerWidth jasmine
    length navigation onTestFailed onTestFinished opener orientation page pending scheduler scrollBy
    scrollX scrollY setup specify spyOn teardown toolbar visualViewport vitest xdescribe xit xtest
""")
NODE_MODULES = word_set("""
    assert async_hooks buffer child_process cluster console constants crypto dgram dns events fs
    http http2 https module net os path perf_hooks process querystring readline stream
    string_decoder timers tls tty url util v8 vm worker_threads zlib
""")
_FAMILIES = re.compile(
    r"(?:HTML|SVG|CSS|DOM|IDB|RTC|GPU|XR|WebGL|Media|Audio|Canvas|Performance|ServiceWorker)[A-Z]\w*"
    r"|(?:Readable|Writable|Transform)Stream\w*|Async(?:Iter|Gen)\w+|\w*(?:Array|Observer|Element)"
    r"|(?:Aggregate|Eval|Range|Reference|Suppressed|Syntax|Type|URI)?Error(?:Options)?"
    r"|\w*Event(?:Init)?|(?:Aes|Ec|Hkdf|Hmac|Pbkdf2|Rsa)\w*Params"
    r"|\w+(?:Constructor|Decorator|Iterator)|(?:Animation|FileSystem|Geolocation|Image"
    r"|Mutation|Notification|Payment|Permission|Scroll|Serial|Speech|Underlying|Video"
    r"|Worker)(?:Bitmap|Behavior|Callback|Coordinates|Frame|Handle|Name|Options|Port|Position"
    r"|Record|Request|Response|Source|State|Status|s)"
)


def is_global(name: str) -> bool:
    return name in _NAMES or _FAMILIES.fullmatch(name) is not None
