"""A table in SQLite, DuckDB or PostgreSQL."""


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def store(self, frame, name="data", declared=None):
        types = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN"}
        declared = {own: types.get(frame[own].dtype.kind, "TEXT") for own in frame} | (
            declared or {}
        )
        columns = [f"{quoted(own)} {declared[own]}" for own in frame]
        self.connection.execute(f"CREATE TABLE {quoted(name)} ({', '.join(columns)})")
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        marks = (
            f"${at + 1}" if self.dialect == "postgresql" else "?" for at in range(frame.shape[1])
        )
        self.connection.cursor().executemany(
            f"INSERT INTO {quoted(name)} VALUES ({', '.join(marks)})", rows
        )

    def run(self, query):
        """The names of the columns, and the last one's values."""
        cursor = self.connection.execute(query)
        labels = [-1 if row[-1] is None else row[-1] for row in cursor.fetchall()]
        return [column[0] for column in cursor.description], labels

    def assert_agrees(self, model, frame, name="data", stored=None):
        self.store(frame if stored is None else stored, name)
        names, labels = self.run(model.to_sql(name, self.dialect))
        assert labels == model.predict(frame, keep_totals=True).tolist()
        assert names[:-1] == list(frame)
        return names[-1], labels


def quoted(name):
    return '"' + name.replace('"', '""') + '"'
