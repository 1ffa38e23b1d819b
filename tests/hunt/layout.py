"""Which entries the JSON of a sound run must have, and which it must not."""

from collections.abc import Iterator

from cases import CHAINS, NETS
from enumeration import lacks_flip
from judge import ABSENT, look_up, name_of
from lattice import Lattice


def misplaced(model: dict, run: dict) -> Iterator[str]:
    lattice = Lattice.of(model)
    has_nmcmc = run["sampler"] in NETS and "resampling" not in run
    has_one_side = len(set(lattice.shape)) == 1
    belongs = {
        ("model", "L"): has_one_side,
        ("model", "shape"): not has_one_side,
        ("observables", "energy"): True,
        ("observables", "magnetization"): lacks_flip(model),
        ("correlator",): lattice.correlator_axis is not None,
        ("log_z",): run["sampler"] not in CHAINS,
        ("nmcmc",): has_nmcmc,
        ("annealing", "curve", 0): run["sampler"] == "annealing",
    }
    for name in model.get("terms", {}):
        belongs |= {("terms", name): True, ("nmcmc", "terms", name): has_nmcmc}
    for place, is_wanted in belongs.items():
        if is_wanted == (look_up(run, place) is ABSENT):
            yield f"{name_of(place)} {'is missing' if is_wanted else 'should not be there'}"
