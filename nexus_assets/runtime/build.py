"""The entry points of the runtime: bring a project's results up to date, or show what that would change."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache

import duckdb

from nexus_assets.compiler.model import Graph
from nexus_assets.compiler.plan import Plan
from nexus_assets.compiler.planning import compile_plan
from nexus_assets.config.project import Project
from nexus_assets.engines.access import is_erasure_unfinished, needs_repair
from nexus_assets.engines.publishing import Notify, writer_lock
from nexus_assets.errors import NexusError
from nexus_assets.identity.overrides import Override, remove_overrides
from nexus_assets.runtime import ledger
from nexus_assets.runtime.asset_states import asset_states, failed_states
from nexus_assets.runtime.baseline import record_baseline
from nexus_assets.runtime.changes import Changes, Hold
from nexus_assets.runtime.checks import CheckError
from nexus_assets.runtime.drafts import Draft, OnStep, Published, open_published, run_draft
from nexus_assets.runtime.erasure.restoring import refuse_other_suppressions, restore_suppressions
from nexus_assets.runtime.examples import Example, find_examples
from nexus_assets.runtime.execution import StepResult
from nexus_assets.runtime.file_notes import file_notes
from nexus_assets.runtime.holds import HeldError, unseen
from nexus_assets.runtime.ledger import Entry
from nexus_assets.runtime.loading import load_graph
from nexus_assets.runtime.pinning import pinned_plan
from nexus_assets.sources.places.copies import drop_copies, keep_copies

_WAREHOUSE_LOST = (
    "nexus.duckdb is missing, but this project has been built before. Ids start afresh, without their aliases and "
    "log, and some may differ from the last ones. To keep them, restore the file from a backup and build again."
)


@dataclass(frozen=True)
class Outcome:
    """What a build did. With no steps, everything was up to date and nothing was written."""

    graph: Graph
    entry: Entry
    """That of the run whose results are now published."""
    steps: tuple[StepResult, ...] = ()
    notes: tuple[str, ...] = ()
    """What it had to assume about files."""

    @property
    def account(self) -> str:
        removed = f", removed: {self.entry.inputs_removed:,}" if self.entry.inputs_removed else ""
        resolved = ", ".join(sorted(self.entry.resolved_types)) or "nothing"
        return "\n".join([f"Files read: {self.entry.inputs_read:,}{removed}. Resolved: {resolved}.", *self.notes])


@dataclass(frozen=True)
class Preview:
    """What a build would do now. With no reasons, everything is up to date."""

    reasons: tuple[str, ...] = ()
    is_held: bool = False
    holds: tuple[Hold, ...] = ()
    changes: Changes = field(default_factory=Changes)
    examples: list[Example] = field(default_factory=list)


def build(
    project: Project,
    *,
    entity_types: Collection[str] | None = None,
    full_refresh: bool = False,
    accept: bool = False,
    decisions: Collection[Override] = (),
    on_step: OnStep = lambda step: None,
    notify: Notify = lambda message: None,
) -> Outcome:
    """Compile, write, check, and publish or hold. If this raises, the last results are as they were.

    `entity_types` limits which types take in new data; the others' changes wait for a later run.
    `accept` publishes the change that is held or, if none is, whatever this run would have held.
    `decisions` have just been made in `overrides.csv`, or taken back. If the run is held, they are published alone
    before `HeldError` is raised.
    """
    for name in entity_types or ():
        project.settings.refuse_unknown_type(name)

    # A decision or an erasure may take several drafts, which would each give the same warnings.
    notify = cache(notify)

    def attempt() -> Outcome:
        with _recorded(project, notify) as published:
            if published.db:
                restore_suppressions(published.db, project, notify)
            plan = _compile(project, published, notify, entity_types, full_refresh)
            if published.entry and not plan.steps:
                return Outcome(plan.graph, published.entry)
            with run_draft(plan, published, on_step, notify) as draft:
                _refuse_if_held(draft.entry, ledger.unpublished_entry(project), accept)
                return _publish(draft, published)

    with _locked(project, notify):
        if full_refresh or project.suppressions.exists():
            drop_copies(project)
        erased = _erase_alone(project, on_step, notify) if project.suppressions.exists() else None
        try:
            outcome = attempt()
            return outcome if outcome.steps else erased or outcome
        except HeldError:
            if not decisions:
                raise
        _publish_alone(project, decisions, on_step, notify)
        # If the decisions were all that went past a limit, nothing is held now.
        return attempt()


def preview(
    project: Project,
    *,
    full_refresh: bool = False,
    on_step: OnStep = lambda step: None,
    notify: Notify = lambda message: None,
) -> Preview:
    """Build a draft, compare it with the results, and drop it."""
    with _locked(project, notify), open_published(project, notify) as published:
        if published.db:
            refuse_other_suppressions(published.db, project)
        plan = _compile(project, published, notify, None, full_refresh)
        if not plan.steps:
            return Preview()
        with run_draft(plan, published, on_step, notify, is_preview=True) as draft:
            holds, changes = draft.entry.holds, draft.entry.changes
            return Preview(plan.reasons, bool(holds), holds, changes, find_examples(draft.comparison, changes))


@contextmanager
def _locked(project: Project, notify: Notify) -> Iterator[None]:
    try:
        with writer_lock(project, notify):
            yield
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise NexusError(f"Cannot write the results in {project.root}: {{}}", values=[error]) from error


@contextmanager
def _recorded(project: Project, notify: Notify) -> Iterator[Published]:
    """The published results, for a run that the ledger must know of even if it publishes nothing."""
    published, started_at = Published(), datetime.now(UTC).replace(tzinfo=None)
    try:
        with open_published(project, notify) as published:
            yield published
    except Exception as error:
        with suppress(NexusError):
            ledger.record_unpublished(project, _unpublished(project, error, published.last.run_id + 1, started_at))
        raise
    ledger.record_unpublished(project, None)
    ledger.mark_built(project)


def _compile(
    project: Project, published: Published, notify: Notify, entity_types: Collection[str] | None, full_refresh: bool
) -> Plan:
    if published.db is None and ledger.was_built(project):
        notify(_WAREHOUSE_LOST)
    graph, is_damaged = load_graph(project), needs_repair(project) or published.entry is None
    return compile_plan(
        project, graph, published.last, entity_types=entity_types, full_refresh=full_refresh, needs_repair=is_damaged
    )


def _refuse_if_held(entry: Entry, latest: Entry | None, accept: bool) -> None:
    if entry.holds and not accept:
        raise HeldError(entry)
    if latest and latest.holds and unseen(entry.holds, latest.holds):
        raise HeldError(entry, "This is more than the last build was held for, so accepting that did not cover it.")


def _publish(draft: Draft, published: Published) -> Outcome:
    engine, plan = draft.engine, draft.comparison.plan
    before = published.entry.assets if published.entry else {}
    assets = asset_states(engine, plan, draft.steps, before, draft.entry.waiting_types)
    entry, notes = replace(draft.entry, outcome="published", assets=assets), tuple(file_notes(engine, plan))
    ledger.record_published(engine, entry)
    record_baseline(engine, draft.comparison.after)
    if plan.is_erasing:
        remove_overrides(plan.project)
    engine.publish()
    if not plan.is_pinned:
        keep_copies(plan.project)
    return Outcome(plan.graph, entry, draft.steps, notes)


def _publish_alone(project: Project, decisions: Collection[Override], on_step: OnStep, notify: Notify) -> None:
    """Apply these decisions to the published results, with none of the changes that are held."""
    with open_published(project, notify) as published:
        db, baseline = published.db, published.baseline
        plan = pinned_plan(project, db, published.last, baseline, decisions) if db and baseline else None
        if plan is None or plan.is_redefined("#code"):
            raise NexusError(
                "The first build with this version of Nexus is held, and the decision must wait for it. "
                "See it with `nexus plan`, and publish it with `nexus build --accept`."
            )
        if plan.steps:
            with run_draft(plan, published, on_step, notify) as draft:
                _publish(draft, published)


def _erase_alone(project: Project, on_step: OnStep, notify: Notify) -> Outcome | None:
    """Take the newly erased out of the published results, with no other change. It reads no input, so nothing holds it.

    If that cannot be done, as after an upgrade, the ordinary run reads every input again without them.
    """
    try:
        with open_published(project, notify) as published:
            db, baseline = published.db, published.baseline
            if db is None or baseline is None or not is_erasure_unfinished(db, project):
                return None
            restore_suppressions(db, project, notify)
            plan = pinned_plan(project, db, published.last, baseline, ())
            if plan.is_redefined("#code"):
                return None
            with run_draft(plan, published, on_step, notify) as draft:
                return _publish(draft, published)
    except NexusError as error:
        notify(f"The erasure could not be published on its own, so every input is read again. {error.without_values}")
        return None


def _unpublished(project: Project, error: Exception, run_id: int, started_at: datetime) -> Entry:
    if isinstance(error, HeldError):
        return replace(error.entry, error=error.without_values)
    cause = error.without_values if isinstance(error, NexusError) else type(error).__name__
    assets = failed_states(error, project.settings.entity_types) if isinstance(error, CheckError) else {}
    return Entry(run_id, started_at, "failed", error=cause, assets=assets)
