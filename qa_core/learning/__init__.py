import qa_core.runtime  # noqa: F401 - turns the libraries' telemetry off before training imports them
