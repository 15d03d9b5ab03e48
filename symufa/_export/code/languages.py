"""One table for each language. The defaults are C's.

A function that a table leaves out is taken from `carried.CARRIED`. In templates, {0} and {1} are
operands, and a line break separates statements.
"""

import keyword
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

# How tightly an expression binds.
ANY, OR, AND, COMPARISON, SUM, PRODUCT, ATOM = range(7)

# operation -> its template, its own level, and the least level of each operand
_Operator = tuple[str, int, tuple[int, ...]]
_OPERATORS: dict[str, _Operator] = {
    "+": ("{0} + {1}", SUM, (SUM, PRODUCT)),
    "-": ("{0} - {1}", SUM, (SUM, PRODUCT)),
    "*": ("{0} * {1}", PRODUCT, (PRODUCT, ATOM)),
    "/": ("{0} / {1}", PRODUCT, (PRODUCT, ATOM)),
    "divide": ("{0} / {1}", PRODUCT, (PRODUCT, ATOM)),
    "neg": ("-{0}", SUM, (PRODUCT,)),
    "lt": ("{0} < {1}", COMPARISON, (SUM, SUM)),
    "le": ("{0} <= {1}", COMPARISON, (SUM, SUM)),
    "gt": ("{0} > {1}", COMPARISON, (SUM, SUM)),
    "ge": ("{0} >= {1}", COMPARISON, (SUM, SUM)),
    "eq": ("{0} == {1}", COMPARISON, (SUM, SUM)),
    "ne": ("{0} != {1}", COMPARISON, (SUM, SUM)),
    "and": (" && ", AND, (COMPARISON,)),
    "or": (" || ", OR, (COMPARISON,)),
    "not": ("!({0})", COMPARISON, (ANY,)),
    "if": ("{0} ? {1} : {2}", ANY, (OR, OR, ANY)),
}
_COMMON = "exp sin cos tan asin acos atan sinh cosh tanh sqrt"
_AREAS = "asinh acosh atanh"
_PARTIAL = "log log1p sqrt sin cos tan asin acos acosh atanh power"
_DOUBLE = {"steps": "300", "epsilon": "2.220446049250313e-16", "huge": "1.7976931348623157e308"}


def _calls(template: str, names: str) -> dict[str, str]:
    return {name: template.format(name) + "({0})" for name in names.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True, eq=False)
class Language:
    functions: Mapping[str, str]
    keywords: frozenset[str]  # besides the words in the templates
    operators: Mapping[str, _Operator] = field(default_factory=lambda: _OPERATORS)
    number: Callable[[str], str] = str  # from the text of a Python number
    guarded: frozenset[str] = frozenset()  # the functions to call through `carried.GUARDS`
    guard_name: str = "{0}"
    verbatim: Mapping[str, str] = field(default_factory=dict)  # guards that only it can express
    exact: bool = False  # Its precision is the caller's, so constants stay formulas.
    ignores_case: bool = False
    comment: str = "//"
    indent: str = "    "
    continuation: str = ""  # what ends a broken line, if anything must
    opening: str = ""
    closing: str = ""
    nested: bool = False  # whether routines stand inside the opening and the closing
    between: str = "\n\n"
    # A routine: {0} is its name, {1} its arguments and {2} the number of its results.
    public: str = "double {0}({1})\n{{"
    listed: str = "void {0}({1}, double out[])\n{{"
    private: str = "static double {0}({1})\n{{"
    unusual_names: str = ""  # a line before a routine whose names are not all in snake case
    argument: str = "double {0}"
    convert: str = ""  # for each argument of a public routine
    declare: str = ""  # for each variable, before any statement
    context: str = ""  # what a public routine computes inside
    outcome: str = ""  # the variable that takes the results out of the context
    end: str = "}"
    constant: str = "const double {0} = {1};"
    variable: str = "double {0} = {1};"
    assign: str = "{0} = {1};"
    bare: str = "{0}"  # a number that is assigned as it stands
    array: str = "double {0}[{3}];\n{1}({2}, {0});"  # its name, the routine, arguments, length
    item: str = "{0}[{1}]"  # {2} counts from 1
    loop: str = "for (int step = 0; step < {0}; step++) {{"
    end_loop: str = "}"
    stop: str = "if ({0}) break;"
    unless: str = "if (!({0})) {{"  # opens the block that gives NaN
    end_unless: str = "}"
    mask: str = ""  # with no such block: each result, given the variable `inside`
    result: str = "{0}"  # each result of a public routine
    give: str = "return {0};"
    give_list: str = ""  # {1} is a comma after a lone item
    give_item: str = "out[{1}] = {0};"  # where there is no `give_list`; {2} counts from 1
    leave: str = "return;"  # after an early `give_item`


C = Language(
    functions=_DOUBLE
    | _calls("{}", f"{_COMMON} {_AREAS} log log1p expm1 cbrt floor erf erfc")
    | {"abs": "fabs({0})", "gamma": "tgamma({0})", "finite": "isfinite({0})"}
    | {"power": "pow({0}, {1})", "hypot": "hypot({0}, {1})", "nan": "NAN", "inf": "INFINITY"},
    keywords=_words(
        """alignas alignof asm auto bool case char constexpr continue default do else enum extern
        false float goto inline long nullptr register restrict short signed sizeof static_assert
        struct switch thread_local true typedef typeof typeof_unqual union unsigned volatile while
        errno linux unix i386 math_errhandling signgam"""
    ),
    opening="#include <math.h>",
)

JAVASCRIPT = Language(
    functions=_DOUBLE
    | _calls("Math.{}", f"{_COMMON} {_AREAS} log log1p expm1 cbrt floor abs")
    | {"minimum": "Math.min({0}, {1})", "maximum": "Math.max({0}, {1})"}
    | {"power": "Math.pow({0}, {1})", "hypot": "Math.hypot({0}, {1})", "signum": "Math.sign({0})"}
    | {"finite": "Number.isFinite({0})", "nan": "NaN", "inf": "Infinity"},
    keywords=_words(
        """arguments await case catch class continue debugger default delete do else enum eval
        extends false finally implements import in instanceof interface new null package private
        protected public static super switch this throw true try typeof undefined var void while
        with yield"""
    ),
    operators=_OPERATORS
    | {"eq": ("{0} === {1}", COMPARISON, (SUM, SUM))}
    | {"ne": ("{0} !== {1}", COMPARISON, (SUM, SUM))},
    indent="  ",
    public="export function {0}({1}) {{",
    listed="export function {0}({1}) {{",
    private="function {0}({1}) {{",
    argument="{0}",
    constant="const {0} = {1};",
    variable="let {0} = {1};",
    array="const {0} = {1}({2});",
    loop="for (let step = 0; step < {0}; step++) {{",
    give_list="return [{0}];",
)

RUST = Language(
    # Its own asinh, acosh and atanh lose digits near ±1, or overflow.
    functions=_DOUBLE
    | _calls("f64::{}", f"{_COMMON} cbrt floor abs")
    | {"log": "f64::ln({0})", "log1p": "f64::ln_1p({0})", "expm1": "f64::exp_m1({0})"}
    | {"power": "f64::powf({0}, {1})", "hypot": "f64::hypot({0}, {1})"}
    | {"finite": "f64::is_finite({0})", "nan": "f64::NAN", "inf": "f64::INFINITY"},
    keywords=_words(
        """abstract as async await become box const continue crate do dyn enum extern false final
        gen impl loop macro match mod move override priv ref self Self static struct super trait
        true try type typeof unsafe unsized use virtual where while yield None Some Ok Err"""
    ),
    operators=_OPERATORS | {"if": ("if {0} {{ {1} }} else {{ {2} }}", ANY, (ANY, ANY, ANY))},
    public="pub fn {0}({1}) -> f64 {{",
    listed="pub fn {0}({1}) -> [f64; {2}] {{",
    private="fn {0}({1}) -> f64 {{",
    unusual_names="#[allow(non_snake_case)]",
    argument="{0}: f64",
    constant="let {0}: f64 = {1};",
    variable="let mut {0}: f64 = {1};",
    array="let {0} = {1}({2});",
    loop="for _ in 0..{0} {{",
    stop="if {0} {{ break; }}",
    unless="if !({0}) {{",
    give_list="return [{0}];",
)

JULIA = Language(
    functions=_DOUBLE
    | _calls("{}", f"{_COMMON} {_AREAS} log log1p expm1 cbrt floor abs")
    | {"minimum": "min({0}, {1})", "maximum": "max({0}, {1})", "signum": "sign({0})"}
    | {"power": "{0}^{1}", "hypot": "hypot({0}, {1})"}
    | {"finite": "isfinite({0})", "nan": "NaN", "inf": "Inf"},
    keywords=_words(
        """abstract baremodule begin catch ccall cglobal const continue do else elseif export false
        finally global import isa let local macro module mutable outer primitive public quote
        struct true try type using where while"""
    ),
    guarded=_words(_PARTIAL),
    guard_name="real_{0}",
    comment="#",
    public="function {0}({1})",
    listed="function {0}({1})",
    private="function {0}({1})",
    argument="{0}::Real",
    convert="{0} = Float64({0})",
    end="end",
    constant="{0} = {1}",
    variable="{0} = {1}",
    assign="{0} = {1}",
    array="{0} = {1}({2})",
    item="{0}[{2}]",
    loop="for _ in 1:{0}",
    end_loop="end",
    stop="({0}) && break",
    unless="if !({0})",
    end_unless="end",
    give="return {0}",
    give_list="return [{0}]",
)


def _fortran_number(text: str) -> str:
    if 0 < float(text) < 2.2250738585072014e-308:  # A subnormal literal draws a warning.
        return f"transfer({struct.unpack('q', struct.pack('d', float(text)))[0]}_int64, 1d0)"
    return text.replace("e", "d") if "e" in text else text + "d0"


_FORTRAN_TYPES = "\n  double precision, intent(in) :: {1}\n  double precision :: out"
FORTRAN = Language(
    functions={"steps": "300", "epsilon": "epsilon(1d0)", "huge": "huge(1d0)"}
    | _calls("{}", f"{_COMMON} {_AREAS} log abs erf erfc gamma")
    | {"floor": "aint({0})", "power": "{0}**{1}", "hypot": "hypot({0}, {1})"}
    | {"finite": "ieee_is_finite({0})", "nan": "ieee_value(1d0, ieee_quiet_nan)"}
    | {"inf": "ieee_value(1d0, ieee_positive_inf)"},
    keywords=_words("transfer"),
    operators=_OPERATORS
    | {"and": (" .and. ", AND, (COMPARISON,)), "or": (" .or. ", OR, (COMPARISON,))}
    | {"not": (".not. ({0})", COMPARISON, (ANY,))}
    | {"if": ("merge({1}, {2}, {0})", ATOM, (ANY, ANY, ANY))}
    # Compilers warn of == and /= between reals.
    | {"eq": ("{0} <= {1} .and. {0} >= {1}", AND, (SUM, SUM))}
    | {"ne": ("{0} < {1} .or. {0} > {1}", OR, (SUM, SUM))},
    number=_fortran_number,
    guarded=_words("floor power"),
    guard_name="real_{0}",
    ignores_case=True,
    comment="!",
    indent="  ",
    continuation=" &",
    opening="module symufa_export\n  use, intrinsic :: ieee_arithmetic\n"
    "  use, intrinsic :: iso_fortran_env, only: int64\n"
    "  implicit none\n  private\n  public :: {0}\n\ncontains",
    closing="end module symufa_export",
    nested=True,
    public="elemental function {0}({1}) result(out)" + _FORTRAN_TYPES,
    listed="pure function {0}({1}) result(out)" + _FORTRAN_TYPES + "({2})",
    private="pure function {0}({1}) result(out)" + _FORTRAN_TYPES,
    argument="{0}",
    declare="double precision :: {0}",
    end="end function",
    constant="{0} = {1}",
    variable="{0} = {1}",
    assign="{0} = {1}",
    array="{0} = {1}({2})",
    item="{0}({2})",
    loop="block\n  integer :: step\n  do step = 1, {0}",
    end_loop="  end do\nend block",
    stop="if ({0}) exit",
    unless="if (.not. ({0})) then",
    end_unless="end if",
    give="out = {0}",
    give_item="out({2}) = {0}",
    leave="return",
)

PYTHON = Language(
    functions=_DOUBLE
    | _calls("math.{}", f"{_COMMON} {_AREAS} log log1p expm1 erf erfc gamma")
    | {"abs": "abs({0})", "floor": "float(math.floor({0}))", "power": "math.pow({0}, {1})"}
    | {"hypot": "math.hypot({0}, {1})", "finite": "math.isfinite({0})"}
    | {"nan": "math.nan", "inf": "math.inf"},
    keywords=frozenset(keyword.kwlist),
    operators=_OPERATORS
    | {"and": (" and ", AND, (COMPARISON,)), "or": (" or ", OR, (COMPARISON,))}
    | {"not": ("not ({0})", COMPARISON, (ANY,)), "if": ("{1} if {0} else {2}", ANY, (OR, OR, ANY))},
    guarded=_words(f"{_PARTIAL} divide exp expm1 sinh cosh floor gamma"),
    verbatim={
        "power": """def power(x, p):
    try:
        return math.pow(x, p)
    except OverflowError:
        return -math.inf if x < 0 and p % 2 == 1 else math.inf
    except ValueError:
        return math.inf if x == 0 else math.nan""",
        "gamma": """def gamma(x):
    try:
        return math.gamma(x)
    except OverflowError:
        return math.copysign(math.inf, x)
    except ValueError:
        return math.nan""",
    },
    comment="#",
    opening="import math",
    between="\n\n\n",
    public="def {0}({1}):",
    listed="def {0}({1}):",
    private="def {0}({1}):",
    argument="{0}",
    convert="{0} = float({0})",
    end="",
    constant="{0} = {1}",
    variable="{0} = {1}",
    assign="{0} = {1}",
    array="{0} = {1}({2})",
    loop="for _ in range({0}):",
    end_loop="",
    stop="if {0}:\n    break",
    unless="if not ({0}):",
    end_unless="",
    give="return {0}",
    give_list="return ({0}{1})",
)

NUMPY = replace(
    PYTHON,
    functions=_DOUBLE
    | _calls("np.{}", "exp sin cos tan sinh cosh tanh sqrt log log1p expm1 cbrt floor abs")
    | {name: f"np.arc{name[1:]}({{0}})" for name in f"asin acos atan {_AREAS}".split()}
    | {name: f"np.{name}({{0}}, {{1}})" for name in ("minimum", "maximum", "power", "hypot")}
    | {"signum": "np.sign({0})", "finite": "np.isfinite({0})", "nan": "np.nan", "inf": "np.inf"},
    operators=_OPERATORS
    | {"and": (" & ", AND, (ATOM,)), "or": (" | ", OR, (ATOM,))}
    | {"not": ("np.logical_not({0})", ATOM, (ANY,))}
    | {"if": ("np.where({0}, {1}, {2})", ATOM, (ANY, ANY, ANY))},
    guarded=frozenset(),
    verbatim={},
    opening="import numpy as np",
    convert="{0} = np.asarray({0}, dtype=np.float64)",
    context='with np.errstate(all="ignore"):',
    outcome="out",
    bare="np.float64({0})",
    stop="if np.all({0}):\n    break",
    unless="inside = ({0})",
    result="{0}[()]",
    mask="np.where(inside, {0}, np.nan)[()]",
)

MPMATH = replace(
    PYTHON,
    functions=_calls("mp.{}", f"{_COMMON} {_AREAS} log log1p expm1 cbrt floor erf erfc erfinv")
    | _calls("mp.{}", "gamma sinpi cospi")
    | {"abs": "abs({0})", "power": "mp.power({0}, {1})"}
    | {"lambertw": "mp.re(mp.lambertw({0}))", "lambertwm1": "mp.re(mp.lambertw({0}, -1))"}
    | {"erfcinv": "erfcinv({0})", "hypot": "mp.hypot({0}, {1})", "finite": "mp.isfinite({0})"}
    | {"nan": "mp.nan", "inf": "mp.inf", "pi": "mp.pi", "epsilon": "mp.eps"}
    | {"steps": "300 + 2 * mp.prec", "huge": "mp.ldexp(1, 1 << 20)"},
    number=lambda text: f"mp.mpf({text.removesuffix('.0')})",
    guarded=_words("log log1p sqrt asin acos acosh atanh power divide cbrt erf erfc erfinv gamma")
    | _words("erfcinv lambertw lambertwm1"),
    verbatim={
        "erfcinv": """def erfcinv(q):
    if not 0 < q < 2:
        return mp.inf if q == 0 else -mp.inf if q == 2 else mp.nan
    if q > 0.001:
        return mp.erfinv(1 - q)
    return mp.findroot(lambda t: mp.log(mp.erfc(t), q) - 1, mp.sqrt(-mp.log(q)))"""
    },
    exact=True,
    opening="from mpmath import mp",
    convert="{0} = mp.mpf({0})",
    context="with mp.workprec(2 * mp.prec + 64):",
    outcome="out",
    result="+{0}",
)

LANGUAGES = {
    "python": PYTHON,
    "numpy": NUMPY,
    "mpmath": MPMATH,
    "c": C,
    "fortran": FORTRAN,
    "javascript": JAVASCRIPT,
    "rust": RUST,
    "julia": JULIA,
}
