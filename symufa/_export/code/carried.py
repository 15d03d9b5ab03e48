"""The functions that a file carries where its language lacks them, each written once.

The notation is that of `routines.read_routines`. A variable that a loop assigns first belongs to
that loop, and arguments are never assigned.
"""

from symufa._export.code.routines import read_routines

# For doubles only, except the first three and `midpoint`.
CARRIED = read_routines('''
def minimum(a, b):
    return a if a <= b else b if b < a else NAN

def maximum(a, b):
    return a if a >= b else b if b > a else NAN

def signum(x):
    return 1 if x > 0 else -1 if x < 0 else x

def cbrt(x):
    """The real cube root."""
    r = power(abs(x), 1 / 3)
    return signum(x) * (r - (r - abs(x) / (r * r)) / 3) if r > 0 and r < INF else x

def log1p(x):
    """log(1 + x). The last factor undoes the rounding of 1 + x."""
    u = 1 + x
    return x if u == 1 or u == INF else log(u) * (x / (u - 1))

def expm1(x):
    """exp(x) - 1. The last factor undoes the rounding of exp(x)."""
    u = exp(x)
    return x if u == 1 else u - 1 if abs(x) > 1 else (u - 1) * (x / log(u))

def sinpi(x):
    """sin(pi x), with whole turns taken off exactly."""
    r = abs(x) - 2 * floor(abs(x) / 2)
    s = sin(3.141592653589793 * (r if r < 0.5 else 1 - r if r < 1.5 else r - 2))
    return -s if x < 0 else s

def cospi(x):
    """cos(pi x), with whole turns taken off exactly."""
    r = abs(x) - 2 * floor(abs(x) / 2)
    return sin(3.141592653589793 * (0.5 - r if r < 1 else r - 1.5))

def asinh(x):
    a = abs(x)
    r = log(a) + 0.6931471805599453 if a > 1e9 else log1p(a + a * a / (1 + sqrt(1 + a * a)))
    return -r if x < 0 else r

def acosh(x):
    d = x - 1 if x >= 1 else NAN
    return log(x) + 0.6931471805599453 if x > 1e9 else log1p(d + sqrt(d * (x + 1)))

def atanh(x):
    a = abs(x)
    r = log1p(2 * a / (1 - a)) / 2
    return -r if x < 0 else r

def erf(x):
    return erf_series(x) if abs(x) < 1 else signum(x) * (1 - erfc_sum(abs(x)))

def erfc(x):
    return 1 - erf_series(x) if abs(x) < 0.5 else erfc_sum(x) if x > 0 else 2 - erfc_sum(-x)

def erf_series(x):
    """erf(x) for |x| <= 1, by its Taylor series."""
    n = 20
    total = 0
    for _ in range(20):
        total = -x * x / n * (1 / (2 * n + 1) + total)
        n = n - 1
    return x + x * (0.1283791670955126 + 1.1283791670955126 * total)

def erfc_sum(x):
    """erfc(x) for x >= 1/2, by the trapezoidal rule on the integral of exp(-s^2)/(s^2 + x^2)."""
    a = minimum(x, 28)
    s = 6.5
    total = 0
    for _ in range(13):
        total = total + exp(-s * s) / (s * s + a * a)
        s = s - 0.5
    head = floor(1024 * a) / 1024
    bell = exp(-head * head) * exp((head - a) * (head + a))
    pole = 2 / expm1(12.566370614359172 * a) if a < 6.28 else 0
    return bell * ((0.5 / a + a * total) / 3.141592653589793) - pole

def erfinv(y):
    return erfinv_centre(y) if abs(y) <= 0.5 else signum(y) * erfinv_tail(1 - abs(y))

def erfcinv(q):
    """erfinv(1 - q), without the subtraction."""
    return erfinv_tail(q) if q < 0.5 else erfinv_centre(1 - q) if q < 1.5 else -erfinv_tail(2 - q)

def erfinv_centre(y):
    """The t with erf(t) = y, for |y| <= 1/2, by Newton's method."""
    t = 0.886226925452758 * y
    for _ in range(4):
        t = t - 0.886226925452758 * (erf(t) - y) * exp(t * t)
    return t

def erfinv_tail(q):
    """The t with erfc(t) = q, for q <= 1/2, by Newton's method on the logarithms."""
    depth = -log(q)
    t = sqrt(depth - log(1 + 3 * depth) / 2)
    for _ in range(5):
        r = erfc(t)
        t = t + 0.886226925452758 * log(r / q) * (r / exp(-t * t)) if r > 0 else t
    return INF if q == 0 else t

def lambertw(x):
    """The w >= -1 with w exp(w) = x."""
    return lambertw_corner(x, 1) if x < -0.25 else x if x == INF else lambertw_upper(x)

def lambertwm1(x):
    """The w <= -1 with w exp(w) = x."""
    return lambertw_corner(x, -1) if x < -0.25 else lambertw_lower(x)

def lambertw_corner(x, side):
    """W near -1/e, by Newton's method on the series of 1 + e x in v = w + 1.

    An x that is below -1/e by rounding alone counts as -1/e.
    """
    gap = 2.718281828459045 * (x + 0.36787944117144233 - 1.2428753672788363e-17)
    p = side * sqrt(2 * maximum(gap, 0))
    v = p * (1 - p / 3 + 11 * p * p / 72)
    for _ in range(4):
        v = v - (lambertw_series(v) - gap) / (v * exp(v)) if gap > 0 else v
    return v - 1 if gap > -1e-15 else NAN

def lambertw_series(v):
    """1 + (v - 1) exp(v), for |v| < 1.2."""
    n = 22
    total = 0
    for _ in range(21):
        total = v / n * (n - 1 + total)
        n = n - 1
    return v * total

def lambertw_upper(x):
    depth = log1p(x)
    w = depth * (1 - log1p(depth) / (2 + depth))
    for _ in range(5):
        w = w - (w - x * exp(-w)) / (1 + w)
    return w

def lambertw_lower(x):
    depth = log(-x)
    w = depth - log(-depth)
    for _ in range(6):
        w = w - (w - depth + log(-w)) * w / (1 + w)
    return w

def gamma(x):
    """The gamma function, by reflection if x is negative."""
    g = gamma_stirling(abs(x))
    return g if x > 0 else NAN if x == floor(x) else -3.141592653589793 / (x * g) / sinpi(x)

def gamma_stirling(x):
    """gamma(x) for x > 0: Stirling's series at z = x + n >= 10, then the recurrence."""
    n = 0
    product = 1
    for _ in range(10):
        product = product * (x + n) if x + n < 10 else product
        n = n + 1 if x + n < 10 else n
    z = x + n
    r = 1 / (z * z)
    tail = 1 / 1188 - r * (691 / 360360 - r / 156)
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r * tail)))) / z
    rounding = (x - (z - n)) * log(z)
    half = power(z, (z - 0.5) / 2)
    value = 2.5066282746310007 * exp(series + rounding) * (half * exp(-z)) * half / product
    return INF if x > 172 else value

def midpoint(low, high):
    """Where to cut a bracket. Its scale is found first, outward from 1, so that
    tiny and huge roots take few steps and no cut lies needlessly far out.
    """
    a = minimum(abs(low), abs(high))
    b = maximum(abs(low), abs(high))
    mean = sqrt(a) * sqrt(b)
    up = minimum(minimum(2 * a * a, mean), HUGE)
    down = maximum(b * b / 2 if a == 0 else maximum(b * b / 2, mean), 1 / HUGE)
    cut = up if a >= 1 else down if b <= 1 else 1
    size = cut if b / 4 > a and a < cut and cut < b else a + (b - a) / 2
    return 0 if low < 0 and high > 0 else size if high > 0 else -size
''')

# For languages whose own function raises, or gives a complex number, where C's gives NaN or inf.
GUARDS = read_routines("""
def divide(a, b):
    return native.divide(a, b) if b != 0 else a * INF

def power(x, p):
    size = INF if x == 0 and p < 0 else native.power(abs(x), p)
    return size if x >= 0 else NAN if p != floor(p) else size if p == 2 * floor(p / 2) else -size

def floor(x):
    whole = native.floor(x) if finite(x) else x
    return whole - 1 if whole > x else whole

def exp(x):
    return INF if x > 709.782712893384 else native.exp(x)

def expm1(x):
    return INF if x > 709.782712893384 else native.expm1(x)

def sinh(x):
    return x * INF if abs(x) > 710.4758600739439 else native.sinh(x)

def cosh(x):
    return INF if abs(x) > 710.4758600739439 else native.cosh(x)

def log(x):
    return native.log(x) if x > 0 else -INF if x == 0 else NAN

def log1p(x):
    return native.log1p(x) if x > -1 else -INF if x == -1 else NAN

def sqrt(x):
    return native.sqrt(x) if x >= 0 else NAN

def cbrt(x):
    return signum(x) * native.cbrt(abs(x))

def sin(x):
    return native.sin(x) if finite(x) else NAN

def cos(x):
    return native.cos(x) if finite(x) else NAN

def tan(x):
    return native.tan(x) if finite(x) else NAN

def asin(x):
    return native.asin(x) if abs(x) <= 1 else NAN

def acos(x):
    return native.acos(x) if abs(x) <= 1 else NAN

def acosh(x):
    return native.acosh(x) if x >= 1 else NAN

def atanh(x):
    return native.atanh(x) if abs(x) < 1 else x * INF if abs(x) == 1 else NAN

def erf(x):
    return signum(x) if not abs(x) < 1e50 else native.erf(x)

def erfc(x):
    return 1 - signum(x) if not abs(x) < 1e50 else native.erfc(x)

def erfinv(x):
    return native.erfinv(x) if abs(x) <= 1 else NAN

def gamma(x):
    return native.gamma(x) if x > 0 or x > floor(x) else NAN

def lambertw(x):
    return native.lambertw(x) if x >= -exp(-1) else NAN

def lambertwm1(x):
    return native.lambertwm1(x) if x >= -exp(-1) and x < 0 else NAN
""")

# RESIDUAL rises with t and is 0 at the root. The routine for one σ starts by setting the bracket
# `low`, `high` and the residuals `below`, `above` there. A step takes the chord's zero and moves it
# toward the middle, so that the far end closes in too; if the bracket then fails to halve, the
# next step is a plain cut. A residual of NaN comes from overflow, so its t is too far from 0.
SOLVER = read_routines("""
def solve(y):
    last = INF
    for _ in range(STEPS):
        middle = midpoint(low, high)
        if not (low < middle and middle < high):
            break
        width = high - low
        chord = low + width * (below / (below - above))
        push = width * (width / abs(middle)) + EPSILON * abs(middle)
        guess = chord + push if chord < middle else chord - push
        t = guess if abs(middle - chord) > push and 2 * width <= last else middle
        last = width
        gap = RESIDUAL
        side = NAN if not (low < t and t < high) else gap if abs(gap) >= 0 else t
        below = gap if side <= 0 else below
        above = gap if side >= 0 else above
        low = t if side <= 0 else low
        high = t if side >= 0 else high
    best = low if low == -INF or (high < INF and -below <= above) else high
    return best if finite(y) and (low == high or (below <= 0 and above >= 0)) else NAN
""")["solve"]
