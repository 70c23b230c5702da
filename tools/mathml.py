"""A Markdown extension that turns LaTeX into MathML, which browsers draw without a script."""

import html
import re

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from math_core import LatexError, LatexToMathML

FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
CONVERTER = LatexToMathML(fancy_error=False)


def as_mathml(match: re.Match[str]) -> str:
    tag, latex = match[1], html.unescape(match[2])
    try:
        mathml = CONVERTER.convert_with_local_state(latex, displaystyle=tag == "div")
    except LatexError as error:
        raise ValueError(f"cannot read ${latex}$: {error}") from None
    return f'<{tag} class="formula">{mathml}</{tag}>'


class MathML(Postprocessor):
    def run(self, text: str) -> str:
        return FORMULA.sub(as_mathml, text)


class MathMLExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.postprocessors.register(MathML(md), "mathml", priority=0)  # on the finished HTML
