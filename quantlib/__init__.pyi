from .comparison import (
    correlated_t_test as correlated_t_test,
    hierarchical_test as hierarchical_test,
    signed_rank_test as signed_rank_test,
)
from .datasets import (
    describe_datasets as describe_datasets,
    load_dataset as load_dataset,
    load_published as load_published,
)
from .experiment import (
    load_results as load_results,
)
from .quantifiers import (
    AC as AC,
    CC as CC,
    EDX as EDX,
    EMQ as EMQ,
    HDX as HDX,
    PAC as PAC,
    PCC as PCC,
    AutoQuantifier as AutoQuantifier,
    BagScorer as BagScorer,
    CvMy as CvMy,
    DyS as DyS,
    EDy as EDy,
    HDy as HDy,
    IndistinguishableClassesWarning as IndistinguishableClassesWarning,
    KDEy as KDEy,
    MedianSweep as MedianSweep,
    MixtureCheck as MixtureCheck,
    Quantifier as Quantifier,
    ScoreQuantifier as ScoreQuantifier,
    absolute_error as absolute_error,
    draw_bags as draw_bags,
    kl_divergence as kl_divergence,
    relative_absolute_error as relative_absolute_error,
)
from .roc import (
    RocCurve as RocCurve,
    h_interval as h_interval,
    h_difference_interval as h_difference_interval,
    h_measure as h_measure,
    h_scorer as h_scorer,
    roc_summary as roc_summary,
)

__version__: str
