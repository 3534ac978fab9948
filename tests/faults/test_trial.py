import pytest

from tests.faults.faults import FAULTS
from tests.faults.network import RelayedReplicaSet
from tests.faults.trial import Trial
from tests.support.cluster import database_folder, running


@pytest.mark.timeout(900)
def test_every_subscriber_is_exact_after_each_fault_in_turn(tmp_path, seed):
    with (
        database_folder() as folder,
        running(RelayedReplicaSet(folder)) as mongo,
        Trial(mongo, tmp_path, seed) as trial,
    ):
        trial.begin()
        for fault in FAULTS:
            trial.inject(fault)
        counts = trial.verify()
    assert set(counts) == {"MEMORY", "ENTITY", "RELATION", "EPISODE"}
