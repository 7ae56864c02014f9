"""Each patient's status at the horizon. Binary, survival and competing outcomes all take this one form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from pmh_core.measures.arrays import Floats, Ints

Kind = Literal["binary", "survival", "competing"]
CENSORED, EVENT, COMPETING = 0, 1, 2


@dataclass(frozen=True)
class Outcomes:
    """Patients in four runs: cases, competing events, event-free at the horizon, censored before it.

    `time` and `status` cover the whole follow-up. Every run but the event-free one is in time order.
    """

    kind: Kind
    time: Floats
    status: Ints
    horizon: float
    cases: int
    events: int  # cases and competing events
    known: int  # all but those censored before the horizon
    leaving: Ints  # all but the event-free, in time order; at a tied time events leave before censorings

    @property
    def patients(self) -> int:
        return len(self.time)

    @property
    def censored(self) -> int:
        return self.patients - self.known

    @property
    def parts(self) -> tuple[slice, slice]:
        """The cases, and all others."""
        return slice(self.cases), slice(self.cases, None)

    @cached_property
    def period(self) -> Ints:
        """Patients of one period have the same censoring weight.

        Events with no censoring between them share one. The last two are those of the event-free and the censored.
        """
        is_event = self.leaving < self.events
        begins = is_event & ~np.append(False, is_event[:-1])
        period = np.empty(self.patients, np.uint32)
        period[self.leaving[is_event]] = np.cumsum(begins[is_event]) - 1
        period[self.events : self.known], period[self.known :] = begins.sum(), begins.sum() + 1
        return period

    def subset(self, patients: Ints) -> tuple["Outcomes", Ints]:
        """These patients' outcomes, and the patients in their new order."""
        outcomes, order = arrange(self.kind, self.time[patients], self.status[patients], self.horizon)
        return outcomes, patients[order]


def arrange(kind: Kind, time: Floats, status: Ints, horizon: float) -> tuple[Outcomes, Ints]:
    """The outcomes, and the order into which every other array of these patients must be put.

    An event at exactly the horizon makes a case. Censoring at exactly the horizon counts as event-free.
    """
    case = (status == EVENT) & (time <= horizon)
    early = time < horizon

    def by_time(patients: Ints) -> Ints:
        return patients[np.argsort(time[patients], kind="stable")]

    cases = by_time(np.flatnonzero(case))
    competing = by_time(np.flatnonzero(early & (status == COMPETING)))
    event_free = np.flatnonzero(~early & ~case)
    censored = by_time(np.flatnonzero(early & (status == CENSORED)))
    order = np.concatenate([cases, competing, event_free, censored])
    events = len(cases) + len(competing)
    known = events + len(event_free)
    leavers = np.concatenate([np.arange(events), np.arange(known, len(order))])
    leaving = leavers[np.argsort(time[order[leavers]], kind="stable")]
    return Outcomes(kind, time[order], status[order], horizon, len(cases), events, known, leaving), order


def arrange_binary(status: Ints) -> tuple[Outcomes, Ints]:
    """A binary outcome is follow-up that ends at the horizon for everyone."""
    return arrange("binary", np.ones(len(status)), status, 1.0)
