"""Words in column names that hint at a role."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NUMBERING = _words("id no nr num number # n° nº index idx code name label serial sl sr sn seq sequence order uuid doi")
"""Words for a number or a name that is given to something."""

RUNS = _words("run trial test exp expt experiment obs observation row record entry case versuch essai ensayo 序号 编号")
"""Words for a run."""

PIECES = _words(
    "sample specimen part piece workpiece coupon item weld wafer shot lot batch job probe plate std standard"
)
"""Words for what a run is made on, and for a batch of those."""

REPEATS = _words("replicate replication replica rep repl repeat repetition reading measurement wiederholung")
"""Words for a repeat of a run or of a measurement."""

REMARKS = _words(
    "comment comments note notes remark remarks description observations source reference ref url link file filename "
    "bemerkung bemerkungen kommentar 备注"
)
"""Headers of free text."""

SETTINGS = _words(
    "speed feed feedrate rate pressure temperature temp time power voltage current passes pass layers layer cycles "
    "angle flow dose ratio concentration frequency load rpm thickness diameter depth amount count days age level x "
    "factor setting coats turns duration content loading velocity distance"
)
"""Quantities that are usually dialled in."""

OUTCOMES = _words(
    "hardness roughness strength yield uts ys elongation wear vb porosity shrinkage warpage defect defects scrap "
    "rejects crack cracks cracking burr life lifetime fatigue toughness conductivity efficiency purity impurity "
    "conversion selectivity turnover mrr twr ra rz rq rt rmax rsm sa sz hv hrc hb residual distortion deviation error "
    "result response outcome output measured quality nugget penetration kerf haz delamination roundness flatness "
    "pull peel burst pits voids spatter springback runout "
    "tensile modulus gloss adhesion score failure loss avg average mean stdev sd microhardness "
    "härte rauheit ausbeute festigkeit verschleiss dureza rugosidad dureté rugosité 硬度 粗糙度"
)
"""Quantities that are usually measured on the result."""

OFTEN_MEASURED = _words("force thrust torque current voltage vibration noise energy density weight mass viscosity cost")
"""Quantities that are measured about as often as they are set."""

INTENDED = _words("target set setpoint setting nominal level commanded programmed")
"""Words that mark a quantity as what was asked for, and so as a setting."""

VERDICTS = _words("good bad ok nok ng pass fail passed failed accept reject accepted rejected scrap defective")
"""Cells that judge a part."""

SPLITS = _words("train training test testing val valid validation holdout")
"""Cells that assign a row to a machine-learning split."""

FILLERS = _words("of the in at on to and per after post final")
"""Words that do not tell one name from another."""

DATES = _words("date datum fecha timestamp datetime 日期 日付")
"""Headers of dates."""
