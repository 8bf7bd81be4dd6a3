"""What is known of Rust's own library."""

from freshgraph.text import word_set

STANDARD_CRATES = ("std", "core", "alloc")
# Crates whose traits give no method to a type that implements only the small traits below.
WITHOUT_BLANKET_TRAITS = word_set("""
    alloc anyhow bstr bytes chrono clap core http log rand regex serde serde_json std termcolor
    thiserror tokio url uuid walkdir
""")

# Macros that take plain expressions and define nothing.
PLAIN_MACROS = word_set("""
    assert assert_eq assert_ne dbg debug_assert debug_assert_eq debug_assert_ne eprint eprintln
    format format_args panic print println todo unimplemented unreachable vec write writeln
""")

PRELUDE = PLAIN_MACROS | word_set("""
    _ bool char f16 f32 f64 f128 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize
    AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Box Clone Copy Default DoubleEndedIterator Drop Eq
    Err ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Into IntoFuture
    IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some String Sync
    ToOwned ToString TryFrom TryInto Unpin Vec align_of align_of_val alloc cfg concat core drop env
    matches size_of size_of_val std
""")

# Traits whose few methods are known, so that they cannot hide a missing one.
SMALL_TRAITS = word_set("""
    AsMut AsRef Borrow Clone Copy Debug Default Deserialize Display Drop Eq Error From FromStr Hash
    Index IndexMut Into IntoIterator Ord PartialEq PartialOrd Send Serialize Sized Sync TryFrom
    Unpin
""")
# Their members, and those of the traits that every type has.
UNIVERSAL_MEMBERS = word_set("""
    Err Error IntoIter Item Output Owned as_mut as_ref borrow borrow_mut cause clamp clone
    clone_from clone_into cmp default description deref deref_mut deserialize deserialize_in_place
    eq fmt from from_str ge gt hash hash_slice index index_mut into into_iter le lt max min ne
    partial_cmp provide serialize source to_owned to_string try_from try_into type_id
""")

# Further traits, with the members that they have.
_OPERATORS = word_set("Add BitAnd BitOr BitXor Div Mul Neg Not Rem Shl Shr Sub")
MEMBERS_OF = {
    **{name: word_set(name.lower()) for name in _OPERATORS},
    **{f"{name}Assign": word_set(f"{name.lower()}_assign") for name in _OPERATORS},
    "Extend": word_set("extend extend_one extend_reserve"),
    "FromIterator": word_set("from_iter"),
    "Iterator": word_set("""
        advance_by all any array_chunks by_ref chain cloned collect collect_into copied count cycle
        enumerate filter filter_map find find_map flat_map flatten fold for_each fuse inspect
        intersperse is_sorted is_sorted_by is_sorted_by_key last map map_while map_windows max_by
        max_by_key min_by min_by_key next next_chunk nth partition peekable position product reduce
        rev rposition scan size_hint skip skip_while step_by sum take take_while try_collect
        try_find try_fold try_for_each unzip zip
    """),
    "Read": word_set("""
        by_ref bytes chain is_read_vectored read read_buf read_buf_exact read_exact read_to_end
        read_to_string read_vectored take
    """),
    "Write": word_set("""
        by_ref flush is_write_vectored write write_all write_all_vectored write_char write_fmt
        write_str write_vectored
    """),
}

# How many parameters the methods of some traits have, with `self`.
PARAMETERS_OF = {
    **dict.fromkeys(word_set("Default::default"), 0),
    **dict.fromkeys(
        word_set("""
            AsRef::as_ref Clone::clone Deref::deref Drop::drop From::from FromStr::from_str
            IntoIterator::into_iter Iterator::next TryFrom::try_from Write::flush
        """),
        1,
    ),
    **dict.fromkeys(
        word_set("""
            Debug::fmt Display::fmt Hash::hash Ord::cmp PartialEq::eq PartialOrd::partial_cmp
            Read::read Write::write
        """),
        2,
    ),
}
# Methods of iterators, options and lists whose last argument is a closure that is given an item.
TAKING_CLOSURES = word_set("""
    all and_then any filter filter_map find find_map flat_map for_each inspect is_ok_and is_some_and
    map map_or map_or_else max_by_key min_by_key position retain skip_while sort_by_key take_while
""")

# Attributes that leave their item as it is written, and define nothing beside it.
INERT_ATTRIBUTES = word_set("""
    allow async_trait automatically_derived bench cfg clippy cold default deny deprecated derive
    diagnostic doc error expect export_name forbid ignore inline link_name link_section
    macro_export macro_use must_use no_mangle non_exhaustive repr rustfmt serde should_panic
    target_feature test track_caller unsafe used warn
""")

POINTERS = word_set("Arc Box Rc")  # they pass a method call on to what they hold
# The wrapper (see `Resolver.WRAPPERS`) of each type, around its first type argument.
WRAPPER_OF = {"Option": "<optional>", "Result": "<optional>", "Vec": "<list>"}
