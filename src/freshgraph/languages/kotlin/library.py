"""What is known of Kotlin's own library."""

import re

from freshgraph.languages.java.library import JAVA_LANG
from freshgraph.text import word_set

# The classes and functions that need no import, but for extensions.
DEFAULT_IMPORTS = JAVA_LANG | word_set("""
    AbstractCollection AbstractIterator AbstractList AbstractMap AbstractMutableCollection
    AbstractMutableList AbstractMutableMap AbstractMutableSet AbstractSet AccessDeniedException
    Annotation AnnotationRetention AnnotationTarget Any Array ArrayDeque ArrayList BooleanArray
    BooleanIterator BuilderInference ByteArray ByteIterator Char CharArray CharCategory
    CharDirectionality CharIterator CharProgression CharRange CharacterCodingException Charsets
    ClosedFloatingPointRange ClosedRange Collection Comparator ConcurrentModificationException
    ConsistentCopyVisibility DEFAULT_BUFFER_SIZE DeepRecursiveFunction DeepRecursiveScope
    DeprecatedSinceKotlin DeprecationLevel DoubleArray DoubleIterator DslMarker EagerInitialization
    ExposedCopyVisibility ExtensionFunctionType FileAlreadyExistsException FileSystemException
    FileTreeWalk FileWalkDirection FloatArray FloatIterator Grouping HashMap HashSet HexFormat
    IgnorableReturnValue IndexedValue Int IntArray IntIterator IntProgression IntRange IntroducedAt
    Iterator KotlinNullPointerException KotlinReflectionNotSupportedError KotlinVersion Lazy
    LazyThreadSafetyMode LinkedHashMap LinkedHashSet List ListIterator LongArray LongIterator
    LongProgression LongRange Map MatchGroup MatchGroupCollection MatchNamedGroupCollection
    MatchResult Metadata MustBeDocumented MustUseReturnValues MutableCollection MutableIterable
    MutableIterator MutableList MutableListIterator MutableMap MutableSet NoSuchElementException
    NoSuchFileException NoWhenBranchMatchedException NotImplementedError Nothing OnErrorAction
    OpenEndRange OptIn OptionalExpectation OverloadResolutionByLambdaReturnType Pair ParameterName
    PublishedApi PurelyImplements RandomAccess Regex RegexOption Repeatable ReplaceWith
    RequiresOptIn Result Retention Sequence SequenceScope Set ShortArray ShortIterator SinceKotlin
    Strictfp SubclassOptInRequired Suppress Synchronized TODO Target Throws Transient Triple
    TypeCastException Typography UByte UByteArray UInt UIntArray UIntProgression UIntRange ULong
    ULongArray ULongProgression ULongRange UShort UShortArray UninitializedPropertyAccessException
    Unit UnsafeVariance Volatile
    arrayListOf arrayOf arrayOfNulls assert booleanArrayOf buildList buildMap buildSet buildString
    byteArrayOf charArrayOf charset check checkNotNull compareBy compareByDescending compareValues
    compareValuesBy context contextOf createTempDir createTempFile definedExternally doubleArrayOf
    dynamic emptyArray emptyList emptyMap emptySequence emptySet enumValueOf enumValues error
    floatArrayOf generateSequence hashMapOf hashSetOf intArrayOf iterator kotlin lazy lazyOf
    linkedMapOf linkedSetOf listOf listOfNotNull longArrayOf mapOf maxOf minOf mutableListOf
    mutableMapOf mutableSetOf naturalOrder nullsFirst nullsLast print println readLine readln
    readlnOrNull repeat require requireNotNull reverseOrder run runCatching sequence sequenceOf
    setOf setOfNotNull shortArrayOf sortedMapOf sortedSetOf suspend synchronized ubyteArrayOf
    uintArrayOf ulongArrayOf ushortArrayOf with
""")
DEFAULT_FAMILIES = re.compile(  # of further such classes
    r"Function\d*|(?:Js|Jvm)[A-Z]\w*"
    r"|Experimental(?:Context|Js|Multiplatform|Stdlib|Subclass|Unsigned|Version|Wasm)\w*"
)

# What every value has, as a member, an extension or the work of a compiler plugin.
UNIVERSAL_MEMBERS = word_set("""
    also annotationClass apply asDynamic equals hashCode isInitialized javaClass let run runCatching
    serializer takeIf takeUnless to toString unsafeCast
""")
OVERRIDABLE = {"equals": 1, "hashCode": 0, "toString": 0}  # in every class, with their arities
_ORDERED = word_set("""
    coerceAtLeast coerceAtMost coerceIn compareTo rangeTo rangeUntil
""")
ENUM_MEMBERS = _ORDERED | word_set("declaringJavaClass entries name ordinal valueOf values")

_THROWABLE = word_set("""
    addSuppressed cause fillInStackTrace getLocalizedMessage getStackTrace getSuppressed initCause
    localizedMessage message printStackTrace setStackTrace stackTrace stackTraceToString suppressed
    suppressedExceptions
""")
# Common bases, with all the members and extensions that they bring.
MEMBERS_OF = {
    **dict.fromkeys(word_set("Any Serializable"), word_set("")),
    **dict.fromkeys(word_set("AutoCloseable Closeable"), word_set("close use")),
    **dict.fromkeys(word_set("Error Exception IOException RuntimeException Throwable"), _THROWABLE),
    **dict.fromkeys(word_set("IllegalArgumentException IllegalStateException"), _THROWABLE),
    "Comparable": _ORDERED,
    "Flushable": word_set("flush"),
    "Runnable": word_set("run"),
}

GIVE_THIS = word_set("apply run runCatching")  # their lambda has the same receiver as they
# The functions whose lambda has no receiver, by what its parameter is.
GIVE_RECEIVER = word_set("also let takeIf takeUnless use")
GIVE_ITEM = word_set("""
    all any associate associateBy associateWith count distinctBy dropWhile filter filterNot find
    first firstNotNullOfOrNull firstOrNull flatMap forEach groupBy indexOfFirst indexOfLast
    joinToString last lastOrNull map mapNotNull maxByOrNull maxOf minByOrNull minOf none onEach
    partition removeAll single singleOrNull sortedBy sortedByDescending sumOf takeWhile
""")
PLAIN_LAMBDAS = (GIVE_RECEIVER | GIVE_ITEM) | word_set("""
    assertFails assertFailsWith assertThrows check checkNotNull compareBy filterIndexed fold
    forEachIndexed getOrElse getOrPut ifEmpty lazy mapIndexed mapKeys mapTo mapValues reduce repeat
    require requireNotNull synchronized thenBy withLock
""")

# The wrapper (see `Resolver.WRAPPERS`) of each collection, around its last type argument.
COLLECTIONS = {
    **dict.fromkeys(word_set("Array ArrayList Collection Iterable List Sequence Set"), "<list>"),
    **dict.fromkeys(word_set("MutableCollection MutableList MutableSet"), "<list>"),
    **dict.fromkeys(word_set("HashMap LinkedHashMap Map MutableMap"), "<dict>"),
}
