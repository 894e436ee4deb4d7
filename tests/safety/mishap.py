"""The real command line, with a mishap at a chosen moment: `python -m tests.safety.mishap MISHAP NUMBER ARGUMENT...`.

Moments are counted, not timed, so a test is the same on any machine. There is one before and after each write to
SQLite, each sync of an array, and each request to Elasticsearch.
"""

import atexit
import itertools
import os
import resource
import signal
import sqlite3
import sys
import time
from functools import partial

from elastic_transport import Transport

from indexer.pipeline.describe import stage
from indexer.pipeline.workers import Workers
from printroom.cli import main

mishap, number, arguments = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
moments = itertools.count(1)


def interrupt():
    os.killpg(os.getpid(), signal.SIGINT)  # the test makes this process lead a group; a terminal signals all of it


def moment():
    if next(moments) == number:
        if mishap == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if mishap == "interrupt":
            interrupt()


def watched(function):
    def call(*given, **named):
        moment()
        result = function(*given, **named)
        moment()
        return result

    return call


class Connection(sqlite3.Connection):
    def execute(self, sql, *parameters):
        writes = sql.startswith(("INSERT", "UPDATE", "DELETE", "COMMIT"))
        return (watched(super().execute) if writes else super().execute)(sql, *parameters)


def submit_then_interrupt(workers, *job, submit=Workers._submit):
    submit(workers, *job)
    time.sleep(number / 1000)
    interrupt()
    time.sleep(60)


def linger_then_stop(workers, stop=Workers._stop):
    time.sleep(0.3)  # long enough for a worker to complain, were it going to
    stop(workers)


signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
sqlite3.connect = partial(sqlite3.connect, factory=Connection)
os.fsync, Transport.perform_request = watched(os.fsync), watched(Transport.perform_request)
stage._SECONDS_PER_COMMIT = stage._WORK_PER_COMMIT = 0  # every picture is committed, whatever the clock says
if mishap == "count":
    atexit.register(lambda: sys.stdout.write(f"{next(moments) - 1}\n"))
if mishap == "fill":
    resource.setrlimit(resource.RLIMIT_FSIZE, (number, number))
if mishap == "interrupt-early":
    Workers._submit, Workers._stop = submit_then_interrupt, linger_then_stop
main(arguments)
