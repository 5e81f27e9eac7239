#include "np/eval/report/plot.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "plplot/plstream.h"

namespace np {
namespace {

// The page and the frame within it, in points. All plots need the same page,
// since plplot gives the clipping path of each the same id.
constexpr int kWidth = 480;
constexpr int kHeight = 310;
constexpr double kLeft = 62, kRight = 452, kBottom = 44, kTop = 302;

constexpr uint32_t kGridColor = 0xE8EAED;
constexpr uint32_t kTextColor = 0x3C4043;

// False for NaN and infinity, and for values whose differences could overflow.
bool IsDrawable(double value) { return std::abs(value) < 1e100; }

// The stretch of an axis that the frame shows.
struct Scale {
  explicit Scale(const Axis& axis) : logarithmic(axis.logarithmic) {
    const double min = Place(std::min(axis.min, axis.max));
    const double max = Place(std::max(axis.min, axis.max));
    const double size = std::max(std::abs(min), std::abs(max));
    // plplot cannot divide an interval that is lost in rounding.
    const bool constant = max - min <= 1e-9 * size + 1e-100;
    const double margin =
        constant ? std::max(0.5, 1e-3 * size) : 0.04 * (max - min);
    low = min - margin;
    high = max + margin;
    if ((axis.whole_numbers || logarithmic) && span() < 8) tick = 1;
  }

  double Place(double value) const {
    return logarithmic ? std::log10(value) : value;
  }

  double span() const { return high - low; }

  bool logarithmic;
  double low = 0;
  double high = 0;
  // Zero lets plplot choose.
  double tick = 0;
};

// Calls draw(begin, end) for each longest run of indices that are `drawable`.
void ForEachRun(size_t count, auto drawable, auto draw) {
  for (size_t begin = 0; begin < count; ++begin) {
    size_t end = begin;
    while (end < count && drawable(end)) ++end;
    if (end > begin) draw(begin, end);
    begin = end;
  }
}

class Canvas {
 public:
  // Closes `file` when destroyed.
  Canvas(FILE* file, const Plot& plot) : x_(plot.x), y_(plot.y) {
    stream_.sdev("svg");
    stream_.sfile(file);
    stream_.spage(0, 0, kWidth, kHeight, 0, 0);
    stream_.scolbg(255, 255, 255);
    stream_.init();
    stream_.adv(0);
    stream_.vpor(kLeft / kWidth, kRight / kWidth, kBottom / kHeight,
                 kTop / kHeight);
    stream_.wind(x_.low, x_.high, y_.low, y_.high);
    stream_.schr(0, 1.15);
  }

  void DrawGrid() {
    SetPen(kGridColor, 0.75);
    stream_.box("g", x_.tick, 0, "g", y_.tick, 0);
  }

  void DrawAxes(const char* x_label, const char* y_label) {
    SetPen(kTextColor, 0.75);
    stream_.slabelfunc(FormatTick, this);
    stream_.smaj(0, 0.6);
    stream_.box("binot", x_.tick, 0, "binotv", y_.tick, 0);
    stream_.mtex("b", 3.3, 0.5, 0.5, x_label);
    stream_.mtex("l", 5.0, 0.5, 0.5, y_label);
  }

  void DrawBand(const Band& band) {
    SetPen(band.color, 0);
    const auto drawable = [&band](size_t i) {
      return IsDrawable(band.x[i]) && IsDrawable(band.lower[i]) &&
             IsDrawable(band.upper[i]);
    };
    const size_t count =
        std::min({band.x.size(), band.lower.size(), band.upper.size()});
    ForEachRun(count, drawable, [&](size_t begin, size_t end) {
      Curve outline;
      for (size_t i = begin; i < end; ++i) {
        outline.x.push_back(band.x[i]);
        outline.y.push_back(band.lower[i]);
      }
      for (size_t i = end; i-- > begin;) {
        outline.x.push_back(band.x[i]);
        outline.y.push_back(band.upper[i]);
      }
      if (end - begin > 1) Fill(outline);
    });
  }

  void DrawSeries(Curve curve, const Style& style) {
    for (double& x : curve.x) x = x_.Place(x);
    for (double& y : curve.y) y = y_.Place(y);
    const auto drawable = [&curve](size_t i) {
      return IsDrawable(curve.x[i]) && IsDrawable(curve.y[i]);
    };
    const size_t count = std::min(curve.x.size(), curve.y.size());
    ForEachRun(count, drawable, [&](size_t begin, size_t end) {
      if (style.line != Line::kNone) {
        SetPen(style.color, style.line_width, style.line);
        stream_.line(static_cast<PLINT>(end - begin), &curve.x[begin],
                     &curve.y[begin]);
      }
      if (style.marker == Marker::kNone) return;
      SetPen(style.color, 0);
      for (size_t i = begin; i < end; ++i) {
        DrawMarker(curve.x[i], curve.y[i], style);
      }
    });
  }

 private:
  // plplot's own labels move a power of ten into a corner, off this page.
  static void FormatTick(PLINT axis, PLFLT value, char* text, PLINT size,
                         PLPointer data) {
    const auto& canvas = *static_cast<const Canvas*>(data);
    const Scale& scale = axis == PL_X_AXIS ? canvas.x_ : canvas.y_;
    // Ticks are sums of steps, so zero comes with a rounding error.
    if (std::abs(value) < 1e-6 * scale.span()) value = 0;
    absl::SNPrintF(text, size, "%.10g",
                   scale.logarithmic ? std::pow(10, value) : value);
  }

  void SetPen(uint32_t color, double width, Line line = Line::kSolid) {
    const auto rgb = static_cast<PLINT>(color);
    stream_.scol0(1, rgb >> 16, (rgb >> 8) & 0xFF, rgb & 0xFF);
    stream_.col0(1);
    stream_.width(width);
    const PLINT micrometers = 1200;
    stream_.styl(line == Line::kDashed ? 1 : 0, &micrometers, &micrometers);
  }

  // A polygon, since a glyph's position would depend on the reader's fonts.
  void DrawMarker(double x, double y, const Style& style) {
    const int corners = style.marker == Marker::kTriangle  ? 3
                        : style.marker == Marker::kDiamond ? 4
                                                           : 12;
    Curve outline;
    for (int i = 0; i < corners; ++i) {
      const double angle = 2 * std::numbers::pi * i / corners;
      const double right = style.marker_radius * std::sin(angle);
      const double up = style.marker_radius * std::cos(angle);
      outline.x.push_back(x + right / (kRight - kLeft) * x_.span());
      outline.y.push_back(y + up / (kTop - kBottom) * y_.span());
    }
    Fill(outline);
  }

  void Fill(const Curve& outline) {
    stream_.fill(static_cast<PLINT>(outline.x.size()), outline.x.data(),
                 outline.y.data());
  }

  Scale x_, y_;
  plstream stream_;
};

}  // namespace

void Axis::Include(const std::vector<double>& values) {
  for (const double value : values) {
    if (!IsDrawable(value)) continue;
    if (min > max) min = max = value;
    min = std::min(min, value);
    max = std::max(max, value);
  }
}

void Plot::Add(Series added) {
  x.Include(added.curve.x);
  y.Include(added.curve.y);
  series.push_back(std::move(added));
}

absl::StatusOr<std::string> DrawSvg(const Plot& plot) {
  // plplot's state is global.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // Draw into memory: plplot exits the process if it cannot open a path.
  char* buffer = nullptr;
  size_t size = 0;
  FILE* file = open_memstream(&buffer, &size);
  if (file == nullptr) return absl::ErrnoToStatus(errno, "cannot draw a plot");
  {
    Canvas canvas(file, plot);
    canvas.DrawGrid();
    canvas.DrawBand(plot.band);
    for (const auto& [curve, style] : plot.series) {
      canvas.DrawSeries(curve, style);
    }
    canvas.DrawAxes(plot.x.label, plot.y.label);
  }
  const std::string document(buffer, size);
  std::free(buffer);
  return document.substr(document.find("<svg"));
}

}  // namespace np
