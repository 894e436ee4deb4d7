"""A real scheduler, with workers in processes of their own."""

import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster

from printroom import Collection, PrintroomError
from tests.drawing import print_room


def described(collection):
    with collection._store.read() as snapshot:
        rows = snapshot.rows.in_id_order
        return snapshot.rows.id[rows], *(snapshot.vectors(name, rows) for name in sorted(snapshot.steps_by_array))


def test_a_cluster_gives_the_local_result_although_a_worker_and_the_run_are_killed(tmp_path):
    print_room(tmp_path, each=10)
    (tmp_path / "pictures/torn.jpg").write_text("no picture")
    local = Collection(tmp_path / "local")
    local.index(tmp_path / "pictures", models=False)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
        with Client(cluster) as client:
            victim = min(client.run(os.getpid).values())

        def mishaps(stage, done, _):
            if (stage, done) == ("Describing pictures", 3):
                os.kill(victim, signal.SIGKILL)
            if (stage, done) == ("Describing pictures", 25):
                raise KeyboardInterrupt

        options = {"models": False, "cluster": cluster.scheduler_address}
        with pytest.raises(KeyboardInterrupt):
            Collection(tmp_path / "far", progress=mishaps).index(tmp_path / "pictures", **options)
        assert len(Collection(tmp_path / "far").index(**options).findings.skipped) == 1
    assert all(map(np.array_equal, described(local), described(Collection(tmp_path / "far")), strict=True))


def test_a_scheduler_that_is_gone_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.pipeline.cluster.TIMEOUT_SECONDS", 1)
    print_room(tmp_path, each=1)
    with LocalCluster(n_workers=0, dashboard_address=None, host="127.0.0.1") as cluster:
        address = cluster.scheduler_address
    with pytest.raises(PrintroomError, match="does not answer"):
        Collection(tmp_path / "far").index(tmp_path / "pictures", models=False, cluster=address)
