from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
MOST_MODULES = 20


def test_no_source_folder_has_more_modules_than_a_reader_can_take_in():
    tops = ("arena", "worker", "dashboard", "benchmarks", "training")
    modules = Counter(path.parent for top in tops for path in (ROOT / top).rglob("*.py"))
    assert {str(folder): count for folder, count in modules.items() if count > MOST_MODULES} == {}
