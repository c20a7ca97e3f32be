import base64
import gzip
import json
import string
import struct
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from hashlib import md5

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from nexus_assets.errors import NexusError
from nexus_assets_tests.stores.servers import HOST, PASSWORD, Relay, free_port
from nexus_assets_tests.stores.test_database_sources import (
    AS_JSON,
    DETAILS,
    USER,
    awkward_results,
    awkward_source,
    files_holding,
    names,
    results,
)
from nexus_assets_tests.stores.test_destinations import send


def read_files(project, files, **keys):
    return project.configure(
        sources=[{"name": "app", "mappings": [{"files": files, "entities": {"user": USER}, **keys}]}]
    )


def users(*numbers):
    rows = [{"id": each, "email": f"u{each}@x.org", "name": f"User {each}", "part": each % 2} for each in numbers]
    return pa.Table.from_pylist(rows)


@pytest.fixture(params=["disk", pytest.param("s3", marks=pytest.mark.servers)])
def lake(request, project):
    """How the project names a folder, and deltalake's arguments for it."""
    if request.param == "disk":
        return "lake/users", str(project.root / "lake/users"), None
    bucket = request.getfixturevalue("bucket")
    return f"{bucket.url}/lake/users", f"{bucket.url}/lake/users", bucket.options


def test_a_delta_table_gives_its_current_rows(project, lake):
    files, uri, options = lake
    write_deltalake(uri, users(1, 2, 3), partition_by=["part"], storage_options=options)
    assert names(read_files(project, f"{files}/", where="part in ('0', '1')").build()) == ["User 1", "User 2", "User 3"]
    table = DeltaTable(uri, storage_options=options)
    table.update(new_values={"name": "Renamed"}, predicate="id = 1")
    table.delete("id = 2")
    assert names(project.build()) == ["Renamed", "User 3"]
    assert not project.build().outcome.steps
    for pattern in (f"{files}/*/*.parquet", f"{files}/part=1", files.removesuffix("/users")):
        with pytest.raises(NexusError, match=f"it is a Delta table.*Write files: {files}$"):
            read_files(project, pattern).build()


def test_awkward_values_in_a_delta_table_give_what_they_give_in_a_file(project, lake, tmp_path):
    files, uri, options = lake
    row = AS_JSON | {
        "big": Decimal(AS_JSON["big"]),
        "seen": datetime(2025, 2, 1, 4, 30, 0, 120_000, UTC),
        "local_time": datetime(2025, 6, 1, 12),
        "details": json.dumps(DETAILS),
    }
    write_deltalake(uri, pa.Table.from_pylist([row]), storage_options=options)
    project.configure(sources=[awkward_source(files=files)]).build()
    assert results(project) == awkward_results(tmp_path / "file")


def test_a_row_that_a_deletion_vector_marks_is_left_out(project):
    """Spark deletes this way by default, and leaves the row in its file. deltalake cannot write such a commit."""
    write_deltalake(project.root / "lake", users(1, 2, 3))
    log = project.root / "lake/_delta_log"
    [added] = [
        action["add"]
        for line in (log / f"{0:020}.json").read_text().splitlines()
        if "add" in (action := json.loads(line))
    ]
    # A magic number, then one roaring bitmap that holds only the position 1, in Z85.
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 1)
    base85 = string.digits + string.ascii_uppercase + string.ascii_lowercase + "!#$%&()*+-;<=>?@^_`{|}~"
    z85 = string.digits + string.ascii_letters + ".-:+=^!/*?&<>()[]{}@%$#"
    inline = base64.b85encode(bitmap, pad=True).decode().translate(str.maketrans(base85, z85))
    vector = {"storageType": "i", "pathOrInlineDv": inline, "sizeInBytes": len(bitmap), "cardinality": 1}
    features = {"readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors"]}
    actions = [
        {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}},
        {"remove": {"path": added["path"], "dataChange": True}},
        {"add": added | {"deletionVector": vector}},
    ]
    (log / f"{1:020}.json").write_text("\n".join(map(json.dumps, actions)))
    assert names(read_files(project, "lake").build()) == ["User 1", "User 3"]


def test_a_renamed_column_is_read_by_its_new_name(project):
    """With column mapping the files keep the old name, and a reader that ignores it finds only nulls."""
    write_deltalake(project.root / "lake", users(1).rename_columns(["id", "email", "old_name", "part"]))
    log = project.root / "lake/_delta_log"
    actions = map(json.loads, (log / f"{0:020}.json").read_text().splitlines())
    [table] = [action["metaData"] for action in actions if "metaData" in action]
    schema = json.loads(table["schemaString"])
    for number, field in enumerate(schema["fields"], 1):
        field["metadata"] = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": field["name"]}
        field["name"] = field["name"].removeprefix("old_")
    table["schemaString"] = json.dumps(schema)
    table["configuration"] = {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "4"}
    actions = [{"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}}, {"metaData": table}]
    (log / f"{1:020}.json").write_text("\n".join(map(json.dumps, actions)))
    assert names(read_files(project, "lake").build()) == ["User 1"]


@pytest.mark.parametrize(("mark", "kind"), [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/a.commit", "Hudi")])
def test_other_table_formats_are_refused(project, mark, kind):
    project.write(f"lake/{mark}", "{}").write("lake/data/a.parquet", "")
    with pytest.raises(NexusError, match=f"^lake: it is an? {kind} table"):
        read_files(project, "lake/data/*.parquet").build()


@pytest.mark.servers
def test_objects_are_read_like_files_and_only_when_they_change(project, bucket, tmp_path):
    bucket.write("rows.jsonl", json.dumps(AS_JSON))
    project.configure(sources=[awkward_source(files=f"{bucket.url}/rows.jsonl")]).build()
    assert results(project) == awkward_results(tmp_path / "file")


@pytest.mark.servers
def test_only_changed_objects_are_read_again(project, bucket):
    bucket.write("crm/a [1].CSV", "id,email,name\n1,a@x.org,Ann\n")
    bucket.write("crm/b.csv", "id;email;name\n2;b@x.org;Bob\n")
    bucket.write("crm/.c.csv", "not data")
    bucket.write("more/deep/d.csv.gz", gzip.compress(b"id,email,name\n4,d@x.org,Dee\n"))
    read_files(project, [f"{bucket.url}/crm/*.csv", f"{bucket.url}/more/"], where="_file != 'none'")
    assert names(project.build()) == ["Ann", "Bob", "Dee"]
    bucket.write("crm/b.csv", "id;email;name\n2;b@x.org;Bea\n")
    assert names(project.build()) == ["Ann", "Bea", "Dee"]
    assert project.outcome.entry.inputs_read == 1
    bucket.store.rm_file(f"{bucket.name}/crm/b.csv")
    assert names(project.build()) == ["Ann", "Dee"]
    assert files_holding(project, "id,email,name") == []


@pytest.mark.servers
def test_a_connector_reads_from_a_store(project, bucket):
    bucket.write("calls/1.jsonl", json.dumps({"type": "identify", "userId": "u1"}))
    project.configure(sources=[{"name": "site", "connector": "segment", "files": f"{bucket.url}/calls"}])
    assert project.build().groups() == ["user_id:u1"]


@pytest.mark.servers
def test_a_failure_of_the_store_is_clear_and_loses_nothing(project, bucket, monkeypatch):
    bucket.write("a.csv", "id,email,name\n1,a@x.org,Ann\n")
    read_files(project, f"{bucket.url}/*.csv").build()
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    failures = [
        ("AWS_SECRET_ACCESS_KEY", f"{PASSWORD}-not", "signature"),
        ("AWS_ENDPOINT_URL", f"http://{HOST}:{free_port()}", "Could not connect"),
    ]
    for name, value, message in failures:
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            with pytest.raises(NexusError, match=f"^{bucket.url}.*{message}") as failure:
                project.build()
        assert PASSWORD not in str(failure.value)
        assert names(project) == ["Ann"]
    assert files_holding(project, PASSWORD) == []


@pytest.mark.servers
def test_a_connection_to_the_store_cut_half_way_loses_nothing(project, bucket, minio, monkeypatch):
    rows = "".join(f"{number},u{number}@x.org,{md5(str(number).encode()).hexdigest()}\n" for number in range(9000))
    bucket.write("a.csv", f"id,email,name\n{rows}")
    read_files(project, f"{bucket.url}/a.csv").configure(destinations=[{"name": "lake", "files": f"{bucket.url}/out"}])
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    with closing(Relay(int(minio["AWS_ENDPOINT_URL"].rpartition(":")[2]))) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:{relay.port}")
        for step in (project.build, lambda: send(project)):
            relay.limit = 50_000
            with pytest.raises(NexusError, match=bucket.url):
                step()
            assert not bucket.store.exists(f"{bucket.name}/out/entities.parquet")
            relay.limit = None
            step()
    assert pq.read_table(f"{bucket.name}/out/entities.parquet", filesystem=bucket.store).num_rows == 9000
