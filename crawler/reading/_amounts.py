"""Amounts as they are written: digits, scale and unit, each kept apart so that rescaling shows."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

# Each unit is `spelling, spelling... = size`. Symbols keep their case: mW is not MW.
_DIMENSIONS = {
    "ratio": "%,percent,per cent,pct=1; bps,bp,basis point=1/100; ppm=1/10000",
    "points": "percentage point,pp=1",
    "time": "ms,millisecond=1/1000; second,sec,s=1; minute,min=60; hour,hr,h=3600; day=86400; week=604800;"
    "month=2629800; quarter=7889400; year,yr,annum=31557600; decade=315576000",
    "working time": "business day,working day=1",
    "length": "nm,nanometre,nanometer=1e-9; mm,millimetre,millimeter=1e-3; cm,centimetre,centimeter=1e-2;"
    "m,metre,meter=1; km,kilometre,kilometer=1e3; inch,inche=0.0254; ft,foot,feet=0.3048; yard=0.9144;"
    "mile,mi=1609.344; nautical mile=1852",
    "area": "m²,square metre,square meter=1; km²,square kilometre,square kilometer=1e6; hectare,ha=1e4;"
    "acre=4046.8564224; sq ft,square foot,square feet=0.09290304; square mile=2589988.110336",
    "volume": "mL,ml,millilitre,milliliter=1e-3; dL,dl=0.1; L,l,litre,liter=1; gallon=3.785411784;"
    "m³,cubic metre,cubic meter=1e3; barrel=158.987294928",
    "mass": "mcg,µg,μg,microgram=1e-6; mg,milligram=1e-3; g,gram=1; kg,kilogram=1e3; tonne,metric ton,t=1e6;"
    "ton=907184.74; lb,lbs=453.59237; oz,ounce=28.349523125",
    "data": "bit=1/8; byte=1; kB,KB,kilobyte=1e3; MB,megabyte=1e6; GB,gigabyte=1e9; TB,terabyte=1e12;"
    "KiB=1024; MiB=1048576; GiB=1073741824; Mb,megabit=125000; Gb,gigabit=125000000",
    "bandwidth": "kbps=1e3; Mbps=1e6; Gbps=1e9",
    "power": "mW,milliwatt=1e-3; W,watt=1; kW,kilowatt=1e3; MW,megawatt=1e6; GW,gigawatt=1e9",
    "energy": "Wh=1; kWh,kilowatt hour,kilowatt-hour=1e3; MWh,megawatt hour,megawatt-hour=1e6;"
    "GWh,gigawatt hour,gigawatt-hour=1e9; TWh=1e12",
    "voltage": "mV,millivolt=1e-3; V,volt=1; kV,kilovolt=1e3",
    "frequency": "Hz,hertz=1; kHz,kilohertz=1e3; MHz,megahertz=1e6; GHz,gigahertz=1e9",
    "pressure": "Pa=1; kPa=1e3; MPa=1e6; bar=1e5; psi=6894.757",
    "speed": "km/h,kph=1; mph=1.609344; knot=1.852",
    "celsius": "°C,degrees Celsius,degrees C=1",
    "fahrenheit": "°F,degrees Fahrenheit,degrees F=1",
    "ether": "wei=1; gwei=1e9; ETH,ether=1e18",
}
_MONEY = {
    "USD": "$,US$,US dollar,U.S. dollar,dollar",
    "EUR": "€,euro",
    "GBP": "£,pounds sterling,pound sterling,British pound",
    "JPY": "¥,Japanese yen,yen",
    "CAD": "C$,Canadian dollar",
    "AUD": "A$,Australian dollar",
    "CHF": "Swiss franc",
    "INR": "₹,Indian rupee",
    "CNY": "yuan",
    "SEK": "Swedish kronor",
    "NOK": "Norwegian kroner",
    "USDC": "USDC",
    "cent": "cent",
    "pound": "pound",  # money or mass: it equals only itself
}
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SHORT_SCALES = {"k": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "tn": 12}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(f"{_SMALL} sixteen seventeen eighteen nineteen".split())}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}


def _tables() -> tuple[dict[str, str], dict[str, tuple[str, Fraction]]]:
    names, sizes = {}, {}
    money = {code: f"{code},{spellings}=1" for code, spellings in _MONEY.items()}
    for dimension, units in (_DIMENSIONS | money).items():
        for unit in units.split(";"):
            written, size = unit.strip().split("=")
            spellings = written.split(",")
            sizes[spellings[0]] = (dimension, Fraction(size))
            for spelling in spellings:
                names[spelling] = spellings[0]
                if re.search("[a-z]{3}$", spelling):
                    names[spelling + "s"] = spellings[0]
    return names, sizes


def _any_of(spellings: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))


_NAMES, _SIZES = _tables()
_UNIT = rf"(?:{_any_of(_NAMES)})(?!\w)"
_SIGN = rf"(?:US|C|A)?\$|[€£¥₹]|(?:{_any_of(code for code in _MONEY if code.isupper())}) ?"
_SCALE = _any_of(_SCALES)
AMOUNT = re.compile(
    rf"(?P<minus>(?<![\w%)])[-−])?(?P<sign>{_SIGN})?"
    r"(?P<digits>(?:[0-9]{1,3}(?:,[0-9]{3}){1,12}(?![0-9])|[0-9]{1,40}+)(?:\.[0-9]{1,40}+)?+(?![.,:/][0-9])"
    rf"|(?ai:(?:{_any_of(_TENS.split())})-(?:{_any_of(_SMALL.split()[1:10])})|{_any_of(_NUMBERS)})\b)"
    rf"(?: ?(?P<scale>(?ai:{_SCALE}))\b|(?(sign) ?(?P<short>(?ai:{_any_of(_SHORT_SCALES)}))\b|(?!)))?"
    rf"(?:[ -]?(?P<unit>{_UNIT}))?(?P<rates>(?:(?:/| per | an? | each ){_UNIT}){{0,2}})(?!\w)"
)
_RATE = re.compile(rf"(?:/| per | an? | each )({_UNIT})")
_NOTE = re.compile(
    rf"(?:,? ?\(|, |\b)(?:(?P<before>{_SIGN}|dollars) ?)?(?ai:in) (?:"
    rf"(?P<sign>{_SIGN})? ?(?P<scale>(?ai:{_SCALE}))s\b"
    rf"(?: of (?:(?P<of>{_UNIT})|(?P<noun>[A-Za-z]+(?: [a-z]+s)?)))?"
    rf"|(?P<unit>{_UNIT}))\)?"
    rf"|\((?:in )?(?:(?P<bare>{_UNIT})|(?P<money>{_SIGN}) ?(?P<short>(?ai:{_SCALE}|m|bn|k)|'?000)s?"
    rf"|(?P<alone>{_SCALE})s)\)"
)


class Amount(NamedTuple):
    digits: str
    scale: int = 0  # a power of ten
    unit: str = ""  # "mg/day" for a rate

    @property
    def key(self) -> str:
        return f"{self.digits}{f'e{self.scale}' if self.scale else ''} {self.unit}".strip()

    @property
    def dimension(self) -> str:
        return "/".join(_SIZES[part][0] if part else "" for part in self.unit.split("/"))

    @property
    def written_value(self) -> Fraction:
        return Fraction(self.digits) * int(10**self.scale)

    @property
    def size(self) -> Fraction:
        """Comparable between amounts of one dimension."""
        first, *rates = (_SIZES[part][1] if part else Fraction(1) for part in self.unit.split("/"))
        for rate in rates:
            first /= rate
        return self.written_value * first


class Note(NamedTuple):
    """What "in thousands of US dollars" says about the bare numbers that it covers."""

    scale: int
    unit: str
    noun: str  # what is counted, where that is no unit: "thousands of passengers"
    text: str

    def applied(self, amount: Amount) -> Amount:
        # A dollar sign is whichever dollar the note names.
        inherits = amount.unit in ("", self.unit) or (amount.unit == "USD" and self.unit in ("CAD", "AUD"))
        if inherits:
            return Amount(amount.digits, amount.scale or self.scale, self.unit)
        if amount.unit in _MONEY and not self.unit:
            return amount._replace(scale=amount.scale or self.scale)
        return amount


def amount_of(match: re.Match[str]) -> Amount:
    digits = match["digits"].lower().replace(",", "")
    if digits[0].isalpha():
        digits = str(sum(_NUMBERS[word] for word in digits.split("-")))
    scale = _SCALES.get((match["scale"] or "").lower()) or _SHORT_SCALES.get(
        (match["short"] or "").lower(), 0
    )
    sign, unit = _NAMES.get((match["sign"] or "").strip(), ""), _NAMES.get(match["unit"], "")
    # "$5 CAD" is one unit; "$5 bar" is not, and must not lose either part.
    units = (
        [unit or sign]
        if sign in ("", unit) or not unit or (sign == "USD" and unit in _MONEY)
        else [sign, unit]
    )
    units += [_NAMES[rate] for rate in _RATE.findall(match["rates"])]
    return Amount(("-" if match["minus"] else "") + re.sub(r"\.0+$", "", digits), scale, "/".join(units))


def take_note(text: str) -> tuple[Note | None, str]:
    """The note on units in a text, and the text without it."""
    match = _NOTE.search(text)
    if match is None:
        return None, text
    word = (match["scale"] or match["short"] or match["alone"] or "").lower()
    scale = 3 if word.endswith("000") else _SCALES.get(word) or _SHORT_SCALES.get(word, 0)
    written = next(filter(None, match.group("of", "unit", "bare", "sign", "before", "money")), "")
    unit = _NAMES.get(written.strip(), "")
    note = Note(scale, unit, match["noun"] or "", match[0].strip(" ,()"))
    return note, text[: match.start()] + text[match.end() :]
