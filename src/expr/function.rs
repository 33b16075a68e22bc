//! The operators and functions of the profile, with their overloads.

use std::fmt;

/// How a function is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Operator,
    /// `f(x)`, also with a namespace: `cal.f(x)`.
    Global,
    /// `x.f()`
    Method,
    /// `f(x)` or `x.f()`
    Either,
}

/// A type in a signature. `A` and `B` stand for any type, the same throughout the signature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pattern {
    Dyn,
    Bool,
    Int,
    Uint,
    Double,
    Str,
    Bytes,
    Ts,
    Dur,
    Type,
    A,
    B,
    List(&'static Pattern),
    Map(&'static Pattern, &'static Pattern),
    Opt(&'static Pattern),
}

/// The parameters, with a receiver first, and the result.
pub(super) type Overload = (&'static [Pattern], Pattern);

use Pattern::{A, B, Bool, Bytes, Double, Dur, Dyn, Int, List, Map, Opt, Str, Ts, Type, Uint};

const LOGICAL: &[Overload] = &[(&[Bool, Bool], Bool)];
const EQUALITY: &[Overload] = &[(&[A, A], Bool)];
const PRODUCT: &[Overload] = &[(&[Int, Int], Int), (&[Uint, Uint], Uint), (&[Double, Double], Double)];
const ORDERING: &[Overload] = &[
    (&[Bool, Bool], Bool),
    (&[Int, Int], Bool),
    (&[Uint, Uint], Bool),
    (&[Double, Double], Bool),
    (&[Str, Str], Bool),
    (&[Bytes, Bytes], Bool),
    (&[Dur, Dur], Bool),
    (&[Ts, Ts], Bool),
];
const DATE_PART: &[Overload] = &[(&[Ts], Int), (&[Ts, Str], Int)];
const TIME_PART: &[Overload] = &[(&[Ts], Int), (&[Ts, Str], Int), (&[Dur], Int)];
const TEXT_TEST: &[Overload] = &[(&[Str, Str], Bool)];
const TEXT_CHANGE: &[Overload] = &[(&[Str], Str)];
const TEXT_SEARCH: &[Overload] = &[(&[Str, Str], Int), (&[Str, Str, Int], Int)];
const LIST_CHANGE: &[Overload] = &[(&[List(&Dyn)], List(&Dyn))];
const LIST_END: &[Overload] = &[(&[List(&A)], Opt(&A))];
const WRAPPING: &[Overload] = &[(&[A], Opt(&A))];

macro_rules! functions {
    ($($variant:ident $style:ident $name:literal $overloads:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Function {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn style(self) -> Style {
                match self { $(Self::$variant => Style::$style,)* }
            }

            pub(super) fn overloads(self) -> &'static [Overload] {
                match self { $(Self::$variant => $overloads,)* }
            }
        }
    };
}

// The order of overloads is the platform's: the first that matches settles an open type.
functions! {
    Conditional Operator "? :" &[(&[Bool, A, A], A)];
    And Operator "&&" LOGICAL;
    Or Operator "||" LOGICAL;
    Not Operator "!" &[(&[Bool], Bool)];
    Negate Operator "-" &[(&[Int], Int), (&[Double], Double)];
    Add Operator "+" &[
        (&[Int, Int], Int), (&[Double, Double], Double), (&[Uint, Uint], Uint),
        (&[Dur, Dur], Dur), (&[Dur, Ts], Ts), (&[Ts, Dur], Ts),
        (&[Bytes, Bytes], Bytes), (&[Str, Str], Str), (&[List(&A), List(&A)], List(&A)),
    ];
    Subtract Operator "-" &[
        (&[Int, Int], Int), (&[Uint, Uint], Uint), (&[Double, Double], Double),
        (&[Dur, Dur], Dur), (&[Ts, Dur], Ts), (&[Ts, Ts], Dur),
    ];
    Multiply Operator "*" PRODUCT;
    Divide Operator "/" PRODUCT;
    Remainder Operator "%" &[(&[Int, Int], Int), (&[Uint, Uint], Uint)];
    Equal Operator "==" EQUALITY;
    NotEqual Operator "!=" EQUALITY;
    Less Operator "<" ORDERING;
    LessOrEqual Operator "<=" ORDERING;
    Greater Operator ">" ORDERING;
    GreaterOrEqual Operator ">=" ORDERING;
    In Operator "in" &[(&[A, List(&A)], Bool), (&[A, Map(&A, &B)], Bool)];
    Index Operator "[]" &[
        (&[List(&A), Int], A), (&[Map(&A, &B), A], B),
        (&[Opt(&List(&A)), Int], Opt(&A)), (&[Opt(&Map(&A, &B)), A], Opt(&B)),
    ];
    OptionalIndex Operator "[?]" &[
        (&[List(&A), Int], Opt(&A)), (&[Opt(&List(&A)), Int], Opt(&A)),
        (&[Map(&A, &B), A], Opt(&B)), (&[Opt(&Map(&A, &B)), A], Opt(&B)),
    ];

    Size Either "size" &[(&[List(&A)], Int), (&[Map(&A, &B)], Int), (&[Bytes], Int), (&[Str], Int)];
    ToInt Global "int" &[(&[Int], Int), (&[Uint], Int), (&[Double], Int), (&[Str], Int), (&[Ts], Int), (&[Dur], Int)];
    ToUint Global "uint" &[(&[Uint], Uint), (&[Int], Uint), (&[Double], Uint), (&[Str], Uint)];
    ToDouble Global "double" &[(&[Double], Double), (&[Int], Double), (&[Uint], Double), (&[Str], Double)];
    Decimal Global "decimal" &[(&[Str], Double), (&[Int], Double), (&[Double], Double)];
    ToString Global "string" &[
        (&[Str], Str), (&[Bytes], Str), (&[Bool], Str), (&[Double], Str), (&[Int], Str), (&[Uint], Str),
        (&[Ts], Str), (&[Dur], Str),
    ];
    ToBool Global "bool" &[(&[Bool], Bool), (&[Str], Bool)];
    ToBytes Global "bytes" &[(&[Bytes], Bytes), (&[Str], Bytes)];
    ToDyn Global "dyn" &[(&[A], Dyn)];
    TypeOf Global "type" &[(&[A], Type)];
    ToTimestamp Global "timestamp" &[(&[Ts], Ts), (&[Str], Ts), (&[Int], Ts)];
    ToDuration Global "duration" &[(&[Dur], Dur), (&[Str], Dur), (&[Int], Dur)];

    GetFullYear Method "getFullYear" DATE_PART;
    GetMonth Method "getMonth" DATE_PART;
    GetDayOfYear Method "getDayOfYear" DATE_PART;
    GetDayOfMonth Method "getDayOfMonth" DATE_PART;
    GetDate Method "getDate" DATE_PART;
    GetDayOfWeek Method "getDayOfWeek" DATE_PART;
    GetHours Method "getHours" TIME_PART;
    GetMinutes Method "getMinutes" TIME_PART;
    GetSeconds Method "getSeconds" TIME_PART;
    GetMilliseconds Method "getMilliseconds" TIME_PART;

    Contains Method "contains" TEXT_TEST;
    StartsWith Method "startsWith" TEXT_TEST;
    EndsWith Method "endsWith" TEXT_TEST;
    Matches Either "matches" TEXT_TEST;
    CharAt Method "charAt" &[(&[Str, Int], Str)];
    Substring Method "substring" &[(&[Str, Int], Str), (&[Str, Int, Int], Str)];
    IndexOf Method "indexOf" TEXT_SEARCH;
    LastIndexOf Method "lastIndexOf" TEXT_SEARCH;
    LowerAscii Method "lowerAscii" TEXT_CHANGE;
    UpperAscii Method "upperAscii" TEXT_CHANGE;
    Trim Method "trim" TEXT_CHANGE;
    Reverse Method "reverse" TEXT_CHANGE;
    Replace Method "replace" &[(&[Str, Str, Str], Str), (&[Str, Str, Str, Int], Str)];
    Split Method "split" &[(&[Str, Str], List(&Str)), (&[Str, Str, Int], List(&Str))];
    Join Method "join" &[(&[List(&Str)], Str), (&[List(&Str), Str], Str)];
    Quote Global "strings.quote" TEXT_CHANGE;
    Format Method "format" &[(&[Str, List(&Dyn)], Str)];

    Slice Method "slice" &[(&[List(&Dyn), Int, Int], List(&Dyn))];
    Sort Method "sort" LIST_CHANGE;
    Distinct Method "distinct" LIST_CHANGE;
    Flatten Method "flatten" LIST_CHANGE;
    First Method "first" LIST_END;
    Last Method "last" LIST_END;

    OptionalOf Global "optional.of" WRAPPING;
    OptionalOfNonZero Global "optional.ofNonZeroValue" WRAPPING;
    OptionalNone Global "optional.none" &[(&[], Opt(&A))];
    HasValue Method "hasValue" &[(&[Opt(&A)], Bool)];
    Value Method "value" &[(&[Opt(&A)], A)];
    OrOptional Method "or" &[(&[Opt(&A), Opt(&A)], Opt(&A))];
    OrValue Method "orValue" &[(&[Opt(&A), A], A)];

    AddWorkdays Global "cal.addWorkdays" &[(&[Ts, Int, Str], Ts), (&[Ts, Int], Ts)];
    IsWorkday Global "cal.isWorkday" &[(&[Ts, Str], Bool), (&[Ts], Bool)];
    WorkdaysBetween Global "cal.workdaysBetween" &[(&[Ts, Ts, Str], Int), (&[Ts, Ts], Int)];
    AddWorkingTime Global "cal.addWorkingTime" &[(&[Ts, Dur, Str], Ts), (&[Ts, Dur], Ts)];
    WorkingTimeBetween Global "cal.workingTimeBetween" &[(&[Ts, Ts, Str], Dur), (&[Ts, Ts], Dur)];
}

impl Function {
    /// The function of this name that is written in this style.
    pub(super) fn find(name: &str, style: Style) -> Option<Self> {
        Self::written(style).find(|function| function.name() == name)
    }

    /// The functions that can be written in this style.
    pub fn written(style: Style) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |function| [style, Style::Either].contains(&function.style()))
    }

    /// For a `cal.*` function, the position of the calendar key among its arguments.
    pub fn calendar_key_position(self) -> Option<usize> {
        self.name().starts_with("cal.").then(|| self.overloads()[0].0.len() - 1)
    }

    /// The overloads as an author would write them, such as `string.charAt(int) -> string`.
    pub fn signatures(self) -> impl Iterator<Item = String> {
        self.overloads().iter().map(move |(params, result)| format!("{} -> {result}", self.usage(params)))
    }

    /// A call with these arguments, such as `string.charAt(int)`.
    pub(super) fn usage(self, args: &[impl fmt::Display]) -> String {
        let list = |args: &[_]| args.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        match (self.style(), args) {
            (Style::Method, [receiver, rest @ ..]) => format!("{receiver}.{}({})", self.name(), list(rest)),
            _ => format!("{}({})", self.name(), list(args)),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            A => f.write_str("A"),
            B => f.write_str("B"),
            List(element) => write!(f, "list({element})"),
            Map(key, value) => write!(f, "map({key}, {value})"),
            Opt(content) => write!(f, "optional({content})"),
            _ => self.simple().map_or(Ok(()), |ty| ty.fmt(f)),
        }
    }
}

impl Pattern {
    /// The type that a pattern without parameters stands for.
    pub fn simple(self) -> Option<&'static super::Type> {
        Some(match self {
            Dyn => &super::Type::Dyn,
            Bool => &super::Type::Bool,
            Int => &super::Type::Int,
            Uint => &super::Type::Uint,
            Double => &super::Type::Double,
            Str => &super::Type::String,
            Bytes => &super::Type::Bytes,
            Ts => &super::Type::Timestamp,
            Dur => &super::Type::Duration,
            Type => &super::Type::Type,
            A | B | List(_) | Map(..) | Opt(_) => return None,
        })
    }
}
