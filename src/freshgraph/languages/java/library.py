"""What is known of Java's own library."""

from freshgraph.text import word_set

JAVA_LANG = word_set("""
    AbstractMethodError Appendable ArithmeticException ArrayIndexOutOfBoundsException
    ArrayStoreException AssertionError AutoCloseable Boolean BootstrapMethodError Byte CharSequence
    Character Class ClassCastException ClassCircularityError ClassFormatError ClassLoader
    ClassNotFoundException ClassValue CloneNotSupportedException Cloneable Comparable Compiler
    Deprecated Double Enum EnumConstantNotPresentException Error Exception
    ExceptionInInitializerError Float FunctionalInterface IO IllegalAccessError
    IllegalAccessException IllegalArgumentException IllegalCallerException
    IllegalMonitorStateException IllegalStateException IllegalThreadStateException
    IncompatibleClassChangeError IndexOutOfBoundsException InheritableThreadLocal InstantiationError
    InstantiationException Integer InternalError InterruptedException Iterable
    LayerInstantiationException LazyConstant LinkageError Long MatchException Math Module
    ModuleLayer NegativeArraySizeException NoClassDefFoundError NoSuchFieldError
    NoSuchFieldException NoSuchMethodError NoSuchMethodException NullPointerException Number
    NumberFormatException Object OutOfMemoryError Override Package Process ProcessBuilder
    ProcessHandle Readable Record ReflectiveOperationException Runnable Runtime RuntimeException
    RuntimePermission SafeVarargs ScopedValue SecurityException SecurityManager Short StableValue
    StackOverflowError StackTraceElement StackWalker StrictMath String StringBuffer StringBuilder
    StringIndexOutOfBoundsException SuppressWarnings System Thread ThreadDeath ThreadGroup
    ThreadLocal Throwable TypeNotPresentException UnknownError UnsatisfiedLinkError
    UnsupportedClassVersionError UnsupportedOperationException VerifyError VirtualMachineError Void
    WrongThreadException java javax
""")

OBJECT_METHODS = word_set("clone equals finalize getClass hashCode notify notifyAll toString wait")
OVERRIDABLE = {"clone": 0, "equals": 1, "finalize": 0, "hashCode": 0, "toString": 0}  # parameters
ENUM_MEMBERS = word_set("""
    EnumDesc compareTo describeConstable getDeclaringClass name ordinal valueOf values
""")

_THROWABLE = word_set("""
    addSuppressed fillInStackTrace getCause getLocalizedMessage getMessage getStackTrace
    getSuppressed initCause printStackTrace setStackTrace
""")
_COLLECTION = word_set("""
    add addAll clear contains containsAll forEach isEmpty iterator parallelStream remove removeAll
    removeIf retainAll size spliterator stream toArray
""")
_LIST = _COLLECTION | word_set("""
    addFirst addLast ensureCapacity get getFirst getLast indexOf lastIndexOf listIterator modCount
    removeFirst removeLast removeRange replaceAll reversed set sort subList trimToSize
""")
_MAP = word_set("""
    Entry SimpleEntry SimpleImmutableEntry clear compute computeIfAbsent computeIfPresent
    containsKey containsValue entrySet firstEntry forEach get getOrDefault isEmpty keySet lastEntry
    merge newHashMap newLinkedHashMap pollFirstEntry pollLastEntry put putAll putFirst putIfAbsent
    putLast remove removeEldestEntry replace replaceAll reversed sequencedEntrySet sequencedKeySet
    sequencedValues size values
""")
_INPUT = word_set("""
    available close in lock mark markSupported nullInputStream nullReader of read readAllAsString
    readAllBytes readAllLines readNBytes ready reset skip skipNBytes transferTo
""")
_OUTPUT = word_set("append close flush lock nullOutputStream nullWriter out write")
# Common bases, with all that they add to Object.
MEMBERS_OF = {
    **dict.fromkeys(word_set("AbstractCollection AbstractSet Collection Set"), _COLLECTION),
    **dict.fromkeys(word_set("AbstractList ArrayList List"), _LIST),
    **dict.fromkeys(word_set("AbstractMap HashMap LinkedHashMap Map"), _MAP),
    **dict.fromkeys(word_set("FilterInputStream InputStream Reader"), _INPUT),
    **dict.fromkeys(word_set("FilterOutputStream OutputStream Writer"), _OUTPUT),
    "AutoCloseable": word_set("close"),
    "Callable": word_set("call"),
    "Cloneable": word_set(""),
    "Closeable": word_set("close"),
    "Comparable": word_set("compareTo"),
    "Consumer": word_set("accept andThen"),
    "Error": _THROWABLE,
    "Exception": _THROWABLE,
    "Flushable": word_set("flush"),
    "Function": word_set("andThen apply compose"),
    "IOException": _THROWABLE,
    "IllegalArgumentException": _THROWABLE,
    "IllegalStateException": _THROWABLE,
    "Iterable": word_set("forEach iterator spliterator"),
    "Iterator": word_set("forEachRemaining hasNext next remove"),
    "Object": word_set(""),
    "Predicate": word_set("and negate or test"),
    "Runnable": word_set("run"),
    "RuntimeException": _THROWABLE,
    "Serializable": word_set(""),
    "Supplier": word_set("get"),
}

# Common types, each with those of this table that it extends or implements directly.
_PARENTS = {
    **dict.fromkeys(word_set("CharSequence Charset Class File InputStream Iterable Iterator"), ""),
    **dict.fromkeys(word_set("Map Optional OutputStream Pattern Reader Stream URI URL Writer"), ""),
    "ArrayDeque": "Deque",
    "ArrayList": "List",
    "Collection": "Iterable",
    "Deque": "Queue",
    "HashMap": "Map",
    "HashSet": "Set",
    "LinkedHashMap": "HashMap",
    "LinkedHashSet": "HashSet",
    "LinkedList": "Deque List",
    "List": "Collection",
    "Path": "Iterable",
    "Queue": "Collection",
    "Set": "Collection",
    "String": "CharSequence",
    "StringBuilder": "CharSequence",
    "TreeMap": "Map",
    "TreeSet": "Set",
}


def supertypes(name: str) -> set[str]:
    """A common type with the common types above it; none for any other type."""
    if name not in _PARENTS:
        return set()
    return {name}.union(*map(supertypes, _PARENTS[name].split()))


# Each primitive type with its box, and the primitive types that it widens to.
PRIMITIVES = {
    "boolean": ("Boolean", ""),
    "byte": ("Byte", "short int long float double"),
    "short": ("Short", "int long float double"),
    "char": ("Character", "int long float double"),
    "int": ("Integer", "long float double"),
    "long": ("Long", "float double"),
    "float": ("Float", "double"),
    "double": ("Double", ""),
}

# The wrapper (see `Resolver.WRAPPERS`) of each collection, around its last type argument.
COLLECTIONS = {
    **dict.fromkeys(word_set("ArrayDeque ArrayList Collection Deque Iterable"), "<list>"),
    **dict.fromkeys(word_set("HashSet LinkedHashSet LinkedList List Queue Set TreeSet"), "<list>"),
    **dict.fromkeys(word_set("HashMap LinkedHashMap Map TreeMap"), "<dict>"),
    "Iterator": "<iterator>",
    "Optional": "<optional>",
}
