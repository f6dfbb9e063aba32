"""Text, JSON and the HTML page, drawn from results."""

from setpoint.report.page import fragment_html, report_html
from setpoint.report.record import result_record
from setpoint.report.terminal import answer_text, roles_text

__all__ = ["answer_text", "fragment_html", "report_html", "result_record", "roles_text"]
