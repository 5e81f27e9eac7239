#include "np/eval/report/html.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "np/eval/report/figures.h"
#include "np/eval/report/plot.h"
#include "np/eval/report/results.h"
#include "np/eval/report/table.h"

namespace np {
namespace {

constexpr char kPage[] = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%1$s</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #202124; background: #fff;
       max-width: 1080px; margin: 2.5rem auto; padding: 0 1.25rem; }
h1, h2, p, li { overflow-wrap: anywhere; }
h1 { font-size: 1.7rem; }
h2 { font-size: 1.2rem; margin: 2.5rem 0 .5rem; }
h3 { font-size: .95rem; margin: .5rem 0 0; text-align: center; }
p { color: #5f6368; font-size: .9rem; max-width: 52rem; }
.scroll { margin-bottom: 1.5rem; }
.scroll, pre { overflow-x: auto; }
table { border-collapse: collapse; width: 100%%; }
th, td { padding: .35rem .7rem; text-align: left;
         border-bottom: 1px solid #e8eaed; }
th { border-bottom-color: #3c4043; white-space: nowrap; }
.number { text-align: right; white-space: nowrap;
          font-variant-numeric: tabular-nums; }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.4rem; margin: .5rem 0;
          padding: 0; list-style: none; font-size: .9rem; }
.legend svg { margin-right: .4rem; vertical-align: middle; }
.panels { display: grid; gap: .5rem 1.5rem;
          grid-template-columns: repeat(auto-fill, minmax(min(400px, 100%%), 1fr)); }
.panels svg { width: 100%%; height: auto; stroke-linejoin: round; }
details { margin-top: 2.5rem; }
summary { cursor: pointer; font-weight: bold; }
pre { background: #f6f8fa; padding: 1rem; font-size: .85rem; }
</style>
</head>
<body>
<h1>%1$s</h1>
%2$s
<p>A task's score is the joint log-density of its targets, divided by their
number. The log-likelihood is the mean score; higher is better. Its interval is
1.96 standard errors over the test tasks, and that of a difference is taken task
by task. Neither covers the luck of training, which several seeds show.</p>
%3$s
<details><summary>Resolved config</summary><pre>%4$s</pre></details>
</body>
</html>
)";

// For the content of an element. Users' text never goes in an attribute.
std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string TableHtml(const std::vector<TableColumn>& columns) {
  std::string html = "<div class=\"scroll\"><table>\n";
  for (size_t row = 0; row < columns.front().cells.size(); ++row) {
    html += "<tr>";
    for (const auto& [numeric, cells] : columns) {
      absl::StrAppendFormat(
          &html, "<%1$s%2$s>%3$s</%1$s>", row == 0 ? "th" : "td",
          numeric ? R"( class="number")" : "", Escape(cells[row]));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string_view MarkerShape(Marker marker) {
  switch (marker) {
    case Marker::kCircle:
      return R"(<circle r="1"/>)";
    case Marker::kDiamond:
      return R"(<path d="M0-1 1 0 0 1-1 0z"/>)";
    case Marker::kTriangle:
      return R"(<path d="M0-1 .87.5-.87.5z"/>)";
    case Marker::kNone:
      break;
  }
  return "";
}

// A sample of a style, a little larger than in the plot.
std::string Swatch(const Style& style) {
  constexpr double kZoom = 1.4;
  return absl::StrFormat(
      R"(<svg width="30" height="14" viewBox="-15 -7 30 14">)"
      R"(<path d="M-15 0h30" stroke="#%1$06x" stroke-width="%2$g" )"
      R"(stroke-dasharray="%3$s"/>)"
      R"svg(<g fill="#%1$06x" transform="scale(%4$g)">%5$s</g></svg>)svg",
      style.color, style.line == Line::kNone ? 0 : kZoom * style.line_width,
      style.line == Line::kDashed ? "6" : "none", kZoom * style.marker_radius,
      MarkerShape(style.marker));
}

absl::StatusOr<std::string> FigureHtml(const Figure& figure) {
  std::string html = absl::StrCat("<h2>", Escape(figure.title), "</h2>\n",
                                  "<ul class=\"legend\">\n");
  for (const auto& [label, style] : figure.legend) {
    absl::StrAppend(&html, "<li>", Swatch(style), Escape(label), "</li>\n");
  }
  html += "</ul>\n<div class=\"panels\">\n";
  for (const auto& [title, plot] : figure.panels) {
    ABSL_ASSIGN_OR_RETURN(const std::string svg, DrawSvg(plot));
    absl::StrAppend(&html, "<div><h3>", Escape(title), "</h3>\n", svg,
                    "</div>\n");
  }
  return absl::StrCat(html, "</div>\n<p>", Escape(figure.caption), "</p>\n");
}

}  // namespace

absl::StatusOr<std::string> FormatHtml(const Evaluation& evaluation,
                                       const std::vector<Figure>& figures) {
  std::string tables;
  for (const auto& table : Tabulate(evaluation.results)) {
    tables += TableHtml(table);
  }
  for (const std::string& note : evaluation.notes) {
    absl::StrAppend(&tables, "<p><b>", Escape(note), "</b></p>\n");
  }
  std::string plots;
  for (const Figure& figure : figures) {
    ABSL_ASSIGN_OR_RETURN(const std::string html, FigureHtml(figure));
    plots += html;
  }
  return absl::StrFormat(kPage, Escape(evaluation.title), tables, plots,
                         Escape(evaluation.config));
}

}  // namespace np
