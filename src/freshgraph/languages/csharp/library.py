"""What .NET's own library is known to have."""

from freshgraph.text import word_set

NUMBERS = word_set(
    "byte char decimal double float int long nint nuint sbyte short uint ulong ushort"
)
BUILT_IN = NUMBERS | {"bool", "string", "void"}
# Structs of `System` that no other type converts to, but for a `DateTime` to a `DateTimeOffset`.
PLAIN_STRUCTS = word_set("DateOnly DateTime DateTimeOffset Guid TimeOnly TimeSpan")
# What the wider numbers convert to. The narrower ones convert to nearly all, at least as constants.
WIDENS_TO = {
    "decimal": word_set("decimal"),
    "double": word_set("double"),
    "float": word_set("double float"),
    "long": word_set("decimal double float long ulong"),
    "ulong": word_set("decimal double float ulong"),
}

_HOSTING = word_set("""
    Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection
    Microsoft.Extensions.Hosting Microsoft.Extensions.Logging
""")
# By the end of the name of a project's SDK.
IMPLICIT_USINGS = {
    "": word_set("""
        System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading
        System.Threading.Tasks
    """),
    ".BlazorWebAssembly": _HOSTING,
    ".Worker": _HOSTING,
    ".Web": _HOSTING
    | word_set("""
        Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting Microsoft.AspNetCore.Http
        Microsoft.AspNetCore.Routing System.Net.Http.Json
    """),
}

# Types whose last type argument we follow, by name and arity, each with its `Resolver.WRAPPERS`.
WRAPPED = {
    **{
        f"{name}`1": "<list>"
        for name in word_set("""
            Collection DbSet HashSet IAsyncEnumerable ICollection IEnumerable IList ImmutableArray
            ImmutableList IQueryable IReadOnlyCollection IReadOnlyList ISet List Queue Stack
        """)
    },
    **{
        f"{name}`2": "<dict>"
        for name in word_set("ConcurrentDictionary Dictionary IDictionary IReadOnlyDictionary")
    },
    "Task`1": "<awaitable>",
    "ValueTask`1": "<awaitable>",
}
GIVES_ITEM = word_set("""
    Dequeue ElementAt First FirstOrDefault Last LastOrDefault MaxBy MinBy Peek Pop Single
    SingleOrDefault
""")
KEEPS_ITEMS = word_set("""
    AsEnumerable AsNoTracking AsQueryable Distinct Include OrderBy OrderByDescending Skip Take
    ThenBy ThenByDescending ToArray ToList Where
""")
# Their first argument is a function of an item.
VISITS_ITEMS = (GIVES_ITEM | KEEPS_ITEMS) | word_set("""
    All Any Average Count ForEach GroupBy Max Min Select SelectMany Sum ToDictionary
""")

OBJECT_MEMBERS = word_set("""
    Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString
""")
NULLABLE_MEMBERS = word_set("GetValueOrDefault HasValue Value")
ENUM_MEMBERS = word_set("""
    CompareTo Format GetName GetNames GetTypeCode GetValues HasFlag IsDefined Parse TryFormat
    TryParse
""")
RECORD_MEMBERS = word_set("Deconstruct EqualityContract PrintMembers")
TASK_MEMBERS = word_set("""
    AsTask AsyncState ConfigureAwait ContinueWith CreationOptions Dispose Exception GetAwaiter Id
    IsCanceled IsCompleted IsCompletedSuccessfully IsFaulted Result Status Wait WaitAsync
""")
_EXCEPTION = word_set("""
    Data GetBaseException GetObjectData HelpLink HResult InnerException Message SerializeObjectState
    Source StackTrace TargetSite
""")
# All the members of some common bases, and the extension methods that the library has for them.
MEMBERS_OF = {
    "Attribute": word_set("""
        GetCustomAttribute GetCustomAttributes IsDefaultAttribute IsDefined Match TypeId
    """),
    "EventArgs": word_set("Empty"),
    "Exception": _EXCEPTION,
    "IAsyncDisposable": word_set("ConfigureAwait DisposeAsync"),
    "IClassFixture": word_set(""),
    "ICloneable": word_set("Clone"),
    "IComparable": word_set("CompareTo"),
    "IDisposable": word_set("Dispose"),
    "IEquatable": word_set(""),
    "InvalidOperationException": _EXCEPTION,
}
# The methods that some of its interfaces require, each with its number of parameters.
REQUIRED_BY = {
    "IAsyncDisposable`0": {"DisposeAsync": 0},
    "ICloneable`0": {"Clone": 0},
    "IComparable`1": {"CompareTo": 1},
    "IComparer`1": {"Compare": 2},
    "IDisposable`0": {"Dispose": 0},
    "IEnumerable`1": {"GetEnumerator": 0},
    "IEnumerator`1": {"Current": 0, "MoveNext": 0, "Reset": 0},
    "IEqualityComparer`1": {"Equals": 2, "GetHashCode": 1},
    "IEquatable`1": {"Equals": 1},
    "IFormattable`0": {"ToString": 2},
}
OVERRIDABLE = {"Equals": 1, "GetHashCode": 0, "ToString": 0}  # in every class
# Properties that common bases have, and that a type of ours may well be named after.
INHERITED_PROPERTIES = word_set("""
    Application Clients Configuration Content Context Data Database Environment Events Groups Layout
    Log Logger Model Name Options Properties Request Resources Response Services Session Settings
    State Status Style Text Theme Type Url User Value
""")

# The attributes of packages that no source generator acts on.
PLAIN_ATTRIBUTES = word_set("ContractAnnotation Fact InlineData MemberData Pure Theory")

# A type of ours in one of these stands in for one that the library has, or will have.
BORROWED_NAMESPACES = ("JetBrains", "Microsoft", "System", "Windows")
# A type of ours with one of these names may give way to the library's.
TYPES = word_set("""
    Action Activator Activity ArgumentException ArgumentNullException Array ArrayPool Assembly
    Assert AsyncLocal Attribute Barrier Buffer Calendar CancellationToken Channel Claim Collection
    Color Comparer Component Console Container Convert Converter Cookie Counter DateOnly DateTime
    DateTimeOffset Debug Debugger Delegate Dictionary Directory Encoder Encoding Endpoint Enum
    Enumerable Environment EventArgs EventHandler Exception Expression File FileInfo Font Func Group
    Guid Half HashCode HashSet Host HttpClient HttpContent HttpContext HttpMethod IAsyncDisposable
    ICollection ICommand IComparer IConfiguration IDictionary IDisposable IEnumerable IList ILogger
    Image Index IObservable IObserver IOptions IProgress IReadOnlyCollection IReadOnlyDictionary
    IReadOnlyList IReadOnlySet IResult IServiceProvider ISet JsonConverter JsonSerializer
    KeyValuePair Label Lazy LinkedList List Lock Logger LogLevel Lookup Match Math Memory Meter Mock
    Module Monitor Mutex Nullable ObjectPool Options OrderedDictionary Parallel Path PeriodicTimer
    Point Predicate PriorityQueue Process ProblemDetails Progress Queue Random Range
    ReadOnlyCollection ReadOnlyDictionary ReadOnlySet Record Rectangle Regex Results Route Semaphore
    Size Socket SortedList SortedSet Span Stack StatusCodes Stopwatch Stream StringBuilder
    StringComparer Task TaskCompletionSource TaskStatus TestContext Thread ThreadLocal
    TimeoutException TimeOnly TimeProvider Timer TimeSpan TimeZone Trace Tuple Type
    UnreachableException Uri ValidationException ValidationResult ValueTask ValueTuple Vector
    Version Volatile WeakReference
""")
# A call of one of these on a value of unknown type is no sign that it means a member of ours.
METHODS = (VISITS_ITEMS | OBJECT_MEMBERS | TASK_MEMBERS) | word_set("""
    Add AddRange Append AppendLine AsSpan Cast Clear Clone CompareTo Concat Contains ContainsKey
    CopyTo Create CreateScope DisposeAsync EndsWith Find FindAsync Flush Format Get GetConstructors
    GetCustomAttributes GetEnumerator GetField GetFields GetInterfaces GetMethod GetMethods
    GetProperties GetProperty GetRequiredService GetService GetTypeInfo GetTypes GetValue HasValue
    IndexOf Insert Invoke IsAssignableFrom IsEnabled IsNullOrEmpty Join Log LogError LogInformation
    MoveNext OfType Parse Read ReadAsync Remove Replace Reverse SaveChanges SaveChangesAsync
    SendAsync Set SetValue Split StartsWith Substring ToListAsync ToLower ToUpper Trim TryAdd
    TryGetValue TryParse Write WriteAsync WriteLine
""")
