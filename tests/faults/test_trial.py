import pytest

from tests.faults.trial import FAULTS, Trial
from tests.support.cluster import ReplicaSet, database_folder, running


@pytest.mark.timeout(900)
def test_every_subscriber_is_exact_after_each_fault_in_turn(tmp_path, seed):
    with (
        database_folder() as folder,
        running(ReplicaSet(folder, 3)) as mongo,
        Trial(mongo, tmp_path, seed) as trial,
    ):
        trial.begin()
        for fault in FAULTS:
            trial.inject(fault)
        counts = trial.verify()
    assert set(counts) == {"MEMORY", "ENTITY", "RELATION", "EPISODE"}
