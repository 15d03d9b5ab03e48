"""Source code in eight languages, printed from our own terms.

`results` builds the routines for a derivation or an inverse, and `functions` those for tables and
networks. `accuracy` picks among `rewrites` by measured error, `forms` brings in log1p and its kind,
`lowering` fixes the order of operations, and `printing` walks the result with a table from
`languages`, adding what a language lacks from `carried`.
"""

from symufa._export.code.functions import Function, network_source, source
from symufa._export.code.languages import LANGUAGES
from symufa._export.code.results import export

__all__ = ["LANGUAGES", "Function", "export", "network_source", "source"]
