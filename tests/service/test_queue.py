"""The order of jobs and their changes of status, on both real databases."""

import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from sqlalchemy import delete, text

from edgewise.core.errors import InputError
from edgewise.service.errors import QueueFullError
from edgewise.service.jobs import queue
from edgewise.service.jobs.children import Children
from edgewise.service.jobs.messages import Outcome
from edgewise.service.jobs.runner import Runner
from edgewise.service.jobs.submission import submit_analysis, submit_fit
from edgewise.service.jobs.sweeper import SWEEPS_A_LEASE, Sweeper
from edgewise.service.settings import Settings
from edgewise.service.store import litter
from edgewise.service.store.database import open_database
from edgewise.service.store.folder import DataFolder
from edgewise.service.store.tables import JobRow, PersonRow, Row, StudyRow, new_id
from tests.servers import wait_until


class Jobs:
    """Ann and Bob have a study each, under their names. A fit's key serves as its label."""

    def __init__(self, settings):
        self.settings, self.database = settings, open_database(settings)
        self.folder = DataFolder(settings.data_dir)
        with self.database.begin() as session:
            for name in ("ann", "bob"):
                session.add(PersonRow(id=name))
                session.flush()
                blank = {"files": [], "problems": [], "digest": "", "size": 0, "recipe": {}}
                session.add(StudyRow(id=name, owner_id=name, name=name, **blank))
                self.folder.results(name).mkdir(parents=True)

    def do(self, change, *arguments, **named):
        with self.database.begin() as session:
            return change(session, *arguments, **named)

    def fit(self, owner, label=None):
        with self.database.begin() as session:
            study, label = session.get(StudyRow, owner), label or new_id()
            return submit_fit(session, self.settings, study, label, {"model": label, "recipe": {}})

    def analysis(self, owner, parts):
        self.fit(owner)
        fit = self.claim()
        self.finish(fit)
        with self.database.begin() as session:
            fit = session.get(JobRow, fit.id)
            return submit_analysis(
                session, self.settings, fit, "replicates", {}, list(range(parts))
            )

    def claim(self):
        return self.do(queue.claim, slow_too=True)

    def finish(self, job):
        return self.do(queue.finish, job, 0, None)

    def now(self, job):
        return self.do(lambda session: session.get(JobRow, job.id))


@pytest.fixture(params=["sqlite", "postgres"])
def jobs(request, tmp_path):
    lab = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else {}
    made = Jobs(Settings(data_dir=tmp_path, queued_jobs=40, slots=2, quick_seconds=0.05, **lab))
    yield made
    made.database.kw["bind"].dispose()


def test_the_migrations_make_the_tables_that_the_code_declares(jobs):
    with jobs.database() as session:
        context = MigrationContext.configure(session.connection())
        assert compare_metadata(context, Row.metadata) == []


def test_a_newer_database_is_refused(jobs):
    jobs.do(lambda session: session.execute(text("UPDATE alembic_version SET version_num = 'x'")))
    with pytest.raises(InputError, match="newer Edgewise"):
        open_database(jobs.settings)


def test_one_person_does_not_wait_behind_anothers_many_jobs(jobs):
    for _ in range(30):
        jobs.fit("ann")
    jobs.finish(jobs.claim())
    jobs.fit("bob")
    jobs.fit("bob")
    order = []
    for _ in range(5):
        jobs.finish(job := jobs.claim())
        order.append(job.study_id)
    assert order == ["bob", "ann", "bob", "ann", "ann"]


def test_a_fit_goes_before_the_parts_of_ones_own_analysis(jobs):
    jobs.analysis("ann", parts=20)
    fit = jobs.fit("ann")
    assert jobs.claim().id == fit.id


def test_racing_workers_take_each_job_once(jobs):
    wanted = sorted(jobs.fit("ann").id for _ in range(30))
    with ThreadPoolExecutor(6) as pool:
        claims = list(pool.map(lambda _: jobs.claim(), range(40)))
    assert sorted(job.id for job in claims if job) == wanted


def test_the_limit_on_unfinished_jobs_is_a_persons_own(jobs):
    first, *_ = [jobs.fit("ann") for _ in range(40)]
    with pytest.raises(QueueFullError):
        jobs.fit("ann")
    assert jobs.fit("ann", first.key).id == first.id
    assert jobs.fit("bob").status == "queued"


def test_an_analysis_runs_after_its_last_part(jobs):
    analysis = jobs.analysis("ann", parts=2)
    first, second = jobs.claim(), jobs.claim()
    assert jobs.finish(first)
    assert jobs.finish(first), "a repeat after a lost reply"
    assert jobs.claim() is None
    jobs.finish(second)
    assert jobs.claim().id == analysis.id


def test_a_failed_part_ends_its_analysis(jobs):
    analysis = jobs.analysis("ann", parts=3)
    first, second = jobs.claim(), jobs.claim()
    jobs.do(queue.fail, first, "The reason.")
    assert jobs.now(analysis).error == "The reason."
    assert not jobs.do(queue.renew, second, "", None)
    assert jobs.claim() is None


@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["claim", "claim", "finish", "lose", "back", "fail", "cancel"]),
            st.integers(0, 3),
        ),
        max_size=12,
    )
)
def test_whatever_stale_attempts_do_a_job_ends_once(jobs, steps):
    jobs.do(lambda session: session.execute(delete(JobRow)))
    fit, attempts, accepted, ending = jobs.fit("ann"), [], set(), None
    for step, which in steps:
        attempt = attempts[which % len(attempts)] if attempts else None
        if step == "cancel":
            jobs.do(queue.cancel, fit.id)
        elif step == "claim":
            attempts += filter(None, [jobs.claim()])
        elif attempt and step == "finish":
            accepted |= {attempt.attempt} if jobs.finish(attempt) else set()
        elif attempt and step == "back":
            jobs.do(queue.give_back, attempt, slow=False)
        elif attempt:
            jobs.do(*((queue.lose, attempt, 2) if step == "lose" else (queue.fail, attempt, "No.")))
        now = jobs.now(fit)
        assert ending in (None, now.status)
        ending = now.status if now.finished_at else None
        assert accepted == ({now.attempt} if now.status == "done" else set())
        assert bool(now.error) == (now.status == "failed")


def test_the_first_job_gets_the_warming_child_and_waits_for_no_other_model(monkeypatch):
    warming, finished, made = threading.Event(), threading.Event(), []

    def warm(progress):
        warming.wait(30)

    def compile_all(progress):
        finished.wait(30)

    def fit(progress):
        return "fitted"

    def ask(call, settings, watch):
        return Outcome(call(watch))

    def make():
        made.append(Mock(ask=Mock(side_effect=ask), memory=lambda: 0))
        return made[-1]

    monkeypatch.setattr("edgewise.service.jobs.children.Child", make)
    children = Children(Settings(), warm, afterwards=compile_all)
    children.keep_spare()
    assert children.call(fit, lambda *_: warming.set()) == "fitted"
    assert [call.args[0] for call in made[0].ask.call_args_list] == [warm, fit]
    wait_until(lambda: len(made) == 2)
    assert not made[1].kill.called
    finished.set()
    wait_until(lambda: made[1].kill.called)


def test_a_quick_fit_does_not_wait_behind_slow_ones(jobs):
    release = threading.Event()

    def call(task, watch):
        _, request, *_, out = task.args
        while request["model"] != "quick" and not release.wait(0.01):
            watch("Sampling", 0.5)
        out.touch()

    runner = Runner(jobs.settings, jobs.database, Mock(), Mock(call=call))
    slow = [jobs.fit("ann") for _ in range(3)]
    quick = jobs.fit("ann", "quick")
    with ThreadPoolExecutor(2) as slots:
        try:
            for _ in range(2):
                slots.submit(runner.run_jobs)
            wait_until(lambda: jobs.now(quick).status == "done", seconds=30)
            assert sorted(jobs.now(job).status for job in slow) == ["queued", "queued", "running"]
            wait_until(lambda: 0.5 in [jobs.now(job).fraction for job in slow], seconds=30)
        finally:
            release.set()
    assert [(jobs.now(job).status, jobs.now(job).losses) for job in slow] == [("done", 0)] * 3


@pytest.mark.parametrize(("stage", "claims"), [("Sampling", 3), (queue.STARTING, 14)])
def test_a_job_whose_workers_keep_dying_fails_in_the_end(jobs, stage, claims):
    fit, sweeper = jobs.fit("ann"), Sweeper(jobs.settings, jobs.database, Mock())
    while job := jobs.claim():
        jobs.do(queue.renew, job, stage, None)
        for _ in range(SWEEPS_A_LEASE):
            sweeper.sweep()
        assert jobs.now(fit).status == "running"
        sweeper.sweep()
    assert (jobs.now(fit).status, jobs.now(fit).attempt) == ("failed", claims)


def test_only_listed_litter_is_cleared_and_only_when_it_is_old(jobs):
    abandoned, kept = jobs.folder.study("abandoned"), jobs.folder.study("ann")
    unknown = jobs.folder.study("of another database")
    for path in (abandoned, unknown):
        path.mkdir()
    late = jobs.do(litter.list_as_litter, jobs.folder, abandoned)
    with litter.provisional(jobs.database, jobs.folder, kept) as litter_id:
        jobs.do(litter.keep, litter_id)
    litter.clear(jobs.database, jobs.folder, age=3600)
    assert abandoned.exists()
    litter.clear(jobs.database, jobs.folder, age=-1)
    assert [path.exists() for path in (abandoned, kept, unknown)] == [False, True, True]
    with pytest.raises(InputError, match="cleared away"):
        jobs.do(litter.keep, late)
