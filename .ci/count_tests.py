"""Prints "N passed, N failed" for the test cases of one `bazel test`.

Usage: count_tests.py BUILD_EVENTS.json

The build events name this run's test.xml files. bazel-testlogs would also hold
those of tests that were since deleted or no longer compile.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    if "skipped" in tags or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def main() -> None:
    counts: Counter[str] = Counter()
    targets, accounted_for = set(), set()
    for line in Path(sys.argv[1]).read_text().splitlines():
        event = json.loads(line)
        if "testSize" in event.get("configured", {}):
            targets.add(event["id"]["targetConfigured"]["label"])
        if event.get("testSummary", {}).get("overallStatus") == "PASSED":
            accounted_for.add(event["id"]["testSummary"]["label"])
        for output in event.get("testResult", {}).get("testActionOutput", []):
            if output["name"] == "test.xml":
                report = ElementTree.parse(unquote(urlparse(output["uri"]).path))
                outcomes = [outcome(case) for case in report.iter("testcase")]
                counts.update(outcomes)
                if "failed" in outcomes:
                    accounted_for.add(event["id"]["testResult"]["label"])
    # A test that does not compile, or dies on exit, has no failing case.
    counts["failed"] += len(targets - accounted_for)
    print(f"{counts['passed']} passed, {counts['failed']} failed")


if __name__ == "__main__":
    main()
