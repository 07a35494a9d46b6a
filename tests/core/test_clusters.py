"""A Dask cluster that cannot do the work says so."""

import logging
import os

import pytest

import tempre
from tempre.parallel import parallel_map

distributed = pytest.importorskip("distributed")

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
LOCAL |= {"worker_dashboard_address": "127.0.0.1:0"}


def test_a_cluster_without_workers_is_named_and_waited_for():
    with distributed.LocalCluster(n_workers=0, **LOCAL) as cluster:

        class Starter(logging.Handler):
            def emit(self, record):
                assert "no workers" in record.getMessage()
                cluster.scale(1)

        logging.getLogger("tempre").addHandler(handler := Starter())
        try:
            assert list(parallel_map(abs, [-1], cluster=cluster.scheduler_address)) == [1]
        finally:
            logging.getLogger("tempre").removeHandler(handler)


def test_a_task_that_kills_its_workers_gets_a_message():
    once = {"scheduler_kwargs": {"allowed_failures": 0}}
    with (
        distributed.LocalCluster(n_workers=1, **once, **LOCAL) as cluster,
        pytest.raises(tempre.TempreError, match="workers died"),
    ):
        list(parallel_map(os._exit, [1], cluster=cluster.scheduler_address))
