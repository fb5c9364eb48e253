"""The language server: the protocol's messages, and when each check runs.

The event loop only passes messages. Parsing and requests take turns on one thread, and Prolog runs
in a child process.
"""

import asyncio
import os
import re
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from symrules import __version__
from symrules.editor.completion import completions
from symrules.editor.document import Document
from symrules.editor.navigation import definition, description
from symrules.editor.problems import Problem, quick_problems
from symrules.editor.worker import Worker
from symrules.errors import Position, Span, SymrulesNotice
from symrules.language.printer import print_file

# A pause in typing this long starts the solver: sooner wastes its work, and later feels slow.
_SECONDS_OF_QUIET = 0.4
_T = TypeVar("_T")


class RulesServer(LanguageServer):
    def __init__(self) -> None:
        # To apply a partial change, pygls also breaks lines at characters where editors do not.
        sync = lsp.TextDocumentSyncKind.Full
        super().__init__("symrules", __version__, text_document_sync_kind=sync)
        self.documents: dict[str, Document] = {}
        self.problems: dict[str, list[Problem]] = {}
        self.worker = Worker()
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._thread = ThreadPoolExecutor(1)

    async def run(self, function: Callable[..., _T], *arguments: Any) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)

    def refresh(self, uri: str) -> None:
        """Check a document as it now stands, and drop whatever was under way for it."""
        self._forget(uri)
        held = self.workspace.get_text_document(uri)
        self.documents[uri] = Document(Path(to_fs_path(uri) or "untitled.rules"), held.source)
        self._checks[uri] = asyncio.create_task(self._check(uri, held.version))

    def close(self, uri: str) -> None:
        self._forget(uri)
        self._checks[uri] = asyncio.create_task(self.worker.drop_stale_job())
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    def _forget(self, uri: str) -> None:
        if check := self._checks.pop(uri, None):
            check.cancel()
        self.documents.pop(uri, None)
        self.problems.pop(uri, None)

    async def _check(self, uri: str, version: int | None) -> None:
        document = self.documents[uri]
        problems = await self.run(quick_problems, document)
        self.publish(uri, version, problems)
        await asyncio.sleep(_SECONDS_OF_QUIET)
        if problems:
            await self.worker.drop_stale_job()
        elif problems := await self.worker.problems(document):
            self.publish(uri, version, problems)

    def publish(self, uri: str, version: int | None, problems: list[Problem]) -> None:
        self.problems[uri] = problems
        diagnostics = [self.diagnostic(self.documents[uri], problem) for problem in problems]
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, diagnostics, version)
        )

    def diagnostic(self, document: Document, problem: Problem) -> lsp.Diagnostic:
        severity = lsp.DiagnosticSeverity.Warning
        if not problem.is_fault:
            severity = lsp.DiagnosticSeverity.Information
        elif problem.kind in ("invalid", "broken_ban", "unproved_ban", "broken_direction"):
            severity = lsp.DiagnosticSeverity.Error
        place = self.range(document, problem.span)
        return lsp.Diagnostic(place, problem.message, severity, problem.kind, source="symrules")

    def range(self, document: Document, span: Span) -> lsp.Range:
        """A span in the units that the editor counts in, which are usually those of UTF-16."""

        def place(line: int, column: int) -> lsp.Position:
            text = span.line_text
            if line != span.line:
                text = "".join(document.lines[line - 1 : line])
            mark = "\ufeff" * (line == 1 and _has_mark(document, span))
            units = self.workspace.position_codec.client_num_units(mark + text[: column - 1])
            return lsp.Position(line - 1, units)

        return lsp.Range(place(span.line, span.column), place(span.end_line, span.end_column))

    def cursor(self, document: Document, position: lsp.Position) -> Position:
        line = document.position(position.line + 1, 1)
        mark = "\ufeff" * (line.line == 1 and _has_mark(document, line))
        found = self.workspace.position_codec.position_from_client_units(
            [f"{mark}{line.line_text}\n"], lsp.Position(0, position.character)
        )
        return document.position(line.line, max(found.character - len(mark), 0) + 1)

    def edit(self, document: Document, span: Span, text: str) -> lsp.TextEdit:
        line_break = re.search("\r\n?|\n|$", document.text)
        text = text.replace("\n", (line_break and line_break[0]) or "\n")
        return lsp.TextEdit(self.range(document, span), text)


def _has_mark(document: Document, position: Position) -> bool:
    """Whether the editor counts a byte order mark, which the parser does not."""
    return position.source == str(document.path) and document.text.startswith("\ufeff")


server = RulesServer()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(params: lsp.DidOpenTextDocumentParams) -> None:
    server.refresh(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: lsp.DidChangeTextDocumentParams) -> None:
    server.refresh(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def saved(params: lsp.DidSaveTextDocumentParams) -> None:
    """The other open files may use this one, and they read it from disk."""
    for uri in server.documents.keys() - {params.text_document.uri}:
        server.refresh(uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: lsp.DidCloseTextDocumentParams) -> None:
    server.close(params.text_document.uri)


@server.feature(
    lsp.TEXT_DOCUMENT_CODE_ACTION,
    lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix]),
)
async def code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri = params.text_document.uri
    if (document := server.documents.get(uri)) is None:
        return []
    problems = server.problems.get(uri) or await server.run(quick_problems, document)
    first, last = params.range.start.line + 1, params.range.end.line + 1
    return [
        lsp.CodeAction(
            fix.title,
            lsp.CodeActionKind.QuickFix,
            [server.diagnostic(document, problem)],
            edit=lsp.WorkspaceEdit({uri: [server.edit(document, fix.span, fix.text)]}),
        )
        for problem in problems
        if (fix := problem.fix) and problem.span.line <= last and first <= problem.span.end_line
    ]


@server.feature(
    lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["`", '"', "{"])
)
async def complete(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    if (document := server.documents.get(params.text_document.uri)) is None:
        return []
    span, offers = await server.run(completions, document, server.cursor(document, params.position))
    typed, opening = server.range(document, span), span.line_text[span.column - 1 :][:1]
    quote = opening if opening in ('"', "`") and span.column < span.end_column else ""
    return [
        lsp.CompletionItem(
            offer.text,
            kind=offer.role,
            detail=offer.detail or None,
            filter_text=quote + offer.text.strip('"`'),
            text_edit=lsp.TextEdit(typed, offer.text),
        )
        for offer in offers
    ]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    if (document := server.documents.get(params.text_document.uri)) is None:
        return None
    text = await server.run(description, document, server.cursor(document, params.position))
    # Plain text, since Markdown would let a file's own words show as links and images.
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text)) if text else None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
async def go_to_definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    uri = params.text_document.uri
    if (document := server.documents.get(uri)) is None:
        return None
    span = await server.run(definition, document, server.cursor(document, params.position))
    if span is None:
        return None
    if span.source != str(document.path):
        uri = from_fs_path(span.source) or uri
    return lsp.Location(uri, server.range(document, span))


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
async def format_document(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    if (document := server.documents.get(params.text_document.uri)) is None:
        return []
    text = await server.run(_formatted, document)
    whole = document.span(1, 1, len(document.lines), len(document.lines[-1]) + 1)
    return [] if text in (None, "\n".join(document.lines)) else [server.edit(document, whole, text)]


def _formatted(document: Document) -> str | None:
    """None for a file with syntax errors, since its broken statements would be lost."""
    parsed = document.parsed
    return None if parsed.faults or not parsed.written else print_file(parsed.file)


def serve() -> None:
    """Speak the protocol on standard input and output, until the editor ends it."""
    # The protocol gets its own handle, and whatever else is printed goes to standard error.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SymrulesNotice)
        try:
            server.start_io(stdout=protocol)
        finally:
            server.worker.stop()
