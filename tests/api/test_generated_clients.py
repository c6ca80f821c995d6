from governance.api.root import api


def test_no_field_of_a_request_has_a_default_which_typescript_would_make_required():
    api.get_openapi_schema(path_prefix="/")  # a second reading must give the same
    document = api.get_openapi_schema(path_prefix="/")
    shapes = {}
    for path, operations in document["paths"].items():
        for body in filter(None, (each.get("requestBody") for each in operations.values())):
            schema = body["content"]["application/json"]["schema"]
            name = schema.get("allOf", [schema])[0].get("$ref", "").rpartition("/")[2]
            shapes[path] = document["components"]["schemas"].get(name, schema)
    fields = [(path, *each) for path, shape in shapes.items() for each in shape.get("properties", {}).items()]
    assert [(path, name) for path, name, field in fields if "default" in field] == []
    assert shapes["/memories"]["properties"]["importance"]["description"] == "Default: 0.5."
    assert shapes["/recall"]["required"] == ["query"]
