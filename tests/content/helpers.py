from tests.builders.worlds import contents, workspace_of


def with_stories(folder, texts, labels=None, sides=None, **columns):
    """Story n is "web:n". `labels`, `sides` and each of `columns` have a value for each."""
    ids = [f"web:{n}" for n in range(len(texts))]
    tables = {
        "stories": [
            {"story_id": id_, "text": texts[n]} | {key: each[n] for key, each in columns.items()}
            for n, id_ in enumerate(ids)
        ]
    }
    if labels:
        about = {"dataset": "d", "task": "veracity", "basis": "source"}
        tables["given_labels"] = [
            about | {"story_id": id_, "label": label}
            for id_, label in zip(ids, labels, strict=True)
        ]
    if sides:
        tables["published_splits"] = [
            {"dataset": "d", "scheme": "default", "target_id": id_, "split": side}
            for id_, side in zip(ids, sides, strict=True)
        ]
    return workspace_of(folder, tables)


def only_graph(workspace, name):
    (graph,) = contents(workspace.graphs(name)).values()
    return graph


def weights(graph, part):
    return {(row["source"], row["target"]): row["weight"] for row in graph[f"edges.{part}"]}
