"""Runs the commands of tests/clients/harness.py through the Python client."""

import base64
import json
import sys

from deciban_client import Client, DecibanError


def answers(questions):
    return [
        [
            *(a.id, str(a.log10_lr), a.lr, a.prior, a.posterior, a.alternative_prior, a.alternative_posterior),
            a.integrated and a.integrated.lr,
        ]
        for a in questions
    ]


def told(diagnostics):
    return [[d.severity, d.code, d.pointer, d.message, d.file, d.line] for d in diagnostics]


def text(content):
    return base64.b64encode(content).decode()


def perform(command):
    client = Client(command["url"], command["key"], timeout=command["timeout"], retries=command["retries"])
    case, second = base64.b64decode(command["body"]), base64.b64decode(command["second"])
    options = command["options"]
    files = {name: base64.b64decode(data) for name, data in command["files"].items()}
    match command["operation"]:
        case "evaluate" | "infinite":
            if command["operation"] == "infinite":
                case = json.loads(case) | {"findings": [{"node": "source", "log10_lr": float("-inf")}]}
            r = client.evaluate(case, files=files, **options)
            identity = [r.case_id, r.sha256, r.software_version]
            return [identity, answers(r.questions), told(r.diagnostics), r.document, text(r.content)]
        case "validate":
            validation = client.validate(case, files=files, **options)
            return [validation.valid, told(validation.diagnostics)]
        case "batch":
            for line in client.batch(case, command["rows"], files=files, **options):
                say({"line": [str(line.id), line.refused, answers(line.questions), told(line.diagnostics)]})
        case "sheet":
            return text(client.sheet(case, second, files=files, **options))
        case "file":
            return text(client.file_batch(case, second or command["rows"], command["word"], files=files, **options))
        case "convert":
            conversion = client.convert(case, command["word"], files=files, **options)
            return [text(conversion.content), conversion.warnings]
        case "report":
            return text(client.report(case, command["word"], files=files, **options))
        case "verify":
            verdict = client.verify(case, second, files=files)
            return [verdict.follows, verdict.hash_matches]
        case "performance":
            return client.performance(case)
        case "health":
            return client.health()
        case "library":
            return [client.library("examples"), client.library("examples", command["word"])]
    return None


def say(event):
    print(json.dumps(event), flush=True)


for line in sys.stdin:
    try:
        say({"done": perform(json.loads(line))})
    except DecibanError as error:
        say({"error": [error.code, error.message, error.status, error.request_id, told(error.diagnostics)]})
    except ValueError as error:
        say({"error": ["argument", str(error), None, None, []]})
