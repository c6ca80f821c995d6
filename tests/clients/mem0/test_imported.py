from tests.transfer.support import bring


def test_imported_rows_are_found_changed_and_deleted_under_their_old_ids(ours, site):
    rows = [
        {"id": "m-1", "memory": "Lives in Austin", "user_id": "ines", "agent_id": "desk"},
        {"id": "m-2", "memory": "Keeps bees", "run_id": "r1"},
    ]
    bring(site.world, rows, source="assistant")
    [found] = ours.get_all(filters={"run_id": "r1"})["results"]
    assert (found["id"], found["memory"]) == ("m-2", "Keeps bees")
    ours.update("m-1", "Lives in Denver")
    ours.delete("m-2")
    [found] = ours.get_all(filters={"user_id": "ines", "agent_id": "desk"})["results"]
    assert (found["id"], found["memory"]) == ("m-1", "Lives in Denver")
    assert bring(site.world, rows, source="assistant").counts == {"duplicate": 2}
    assert ours.get_all(filters={"run_id": "r1"})["results"] == []
