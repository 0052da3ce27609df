#include "core/layout/picture.h"

#include "core/explain/labels.h"
#include "core/layout/box_text.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>

#include <ranges>

namespace fixpoint {
namespace {

constexpr double margin = 24;
constexpr double labelLetterWidth = 6.2;

std::string asXml(std::string_view text, double width)
{
    return absl::StrReplaceAll(
        elided(text, static_cast<std::size_t>(std::max(width / labelLetterWidth, 1.0))),
        {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\xEF\xBF\xBE", ""}, {"\xEF\xBF\xBF", ""}});
}

std::string asDot(std::string_view text)
{
    return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

class Painter {
public:
    Painter(const Diagram& diagram, const Analysis& analysis, ScopeId scope)
        : diagram_(diagram), analysis_(analysis), scope_(scope), labeller_(analysis)
    {
    }

    std::string svg() &&
    {
        const Rect page = diagram_.bounds.grown(margin);
        write(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{2}" height="{3}" viewBox="{0} {1} {2} {3}" )"
            R"(font-family="sans-serif" font-size="11">)",
            page.x, page.y, page.width, page.height);
        drawRect(page, 0, "#ffffff", "none");
        for (const Edge& edge : diagram_.edges)
            drawEdge(edge);
        for (const Box& box : diagram_.boxes)
            drawBox(box);
        for (const Port& port : diagram_.ports) {
            const Rect room = diagram_.labelOf(port);
            const std::string text = asXml(shortLabelOf(port), room.width);
            const double width =
                std::min(room.width, labelLetterWidth * static_cast<double>(text.size()));
            drawRect({port.x - width / 2, room.y, width, room.height - 2}, 4, "#ffffff", "none");
            drawText({port.x, room.y + 11}, "middle", colourOf(kindOf(port)), text);
        }
        drawText({page.x + margin / 2, page.y + margin / 2}, "start", 0x656d76,
                 asXml(shortNames(), page.width - margin));
        write("</svg>");
        return std::move(text_);
    }

    std::string dot() &&
    {
        write(
            R"(digraph model {{ node [shape=box, style="rounded,filled", fontcolor=white, fontname="sans-serif"];)");
        for (const auto [number, box] : diagram_.boxes | std::views::enumerate) {
            const BoxText text = textOf(diagram_, box, analysis_, scope_);
            std::string lines = asDot(text.title);
            for (const auto& [name, value, input] : text.rows)
                lines += "\\n" + asDot(name + " " + value);
            write(R"(  n{} [label="{}", fillcolor="#{:06x}"];)", number, lines, fillOf(box, text));
        }
        for (const Edge& edge : diagram_.edges) {
            const Port& port = diagram_[edge.from];
            write(R"(  n{} -> n{} [label="{}", color="#{:06x}", style={}];)", port.box.index,
                  edge.to.index, asDot(labelOf(port)), colourOf(kindOf(port)),
                  isOnHost(kindOf(port)) ? "dashed" : "solid");
        }
        write("}}");
        return std::move(text_);
    }

private:
    template <class... Args>
    void write(fmt::format_string<Args...> format, Args&&... args)
    {
        fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
        text_ += '\n';
    }

    Kind kindOf(const Port& port) const
    {
        return scope_ ? analysis_.kind(analysis_.slot(scope_, port.value)) : Kind::None;
    }

    std::string labelOf(const Port& port) const
    {
        return scope_ ? label(analysis_.type(analysis_.slot(scope_, port.value))) : "";
    }

    /// As the window writes it.
    std::string shortLabelOf(const Port& port) const
    {
        return scope_ ? labeller_.labelOf(analysis_.type(analysis_.slot(scope_, port.value))).text()
                      : "";
    }

    /// "H is height, W is width".
    std::string shortNames() const
    {
        std::vector<std::string> pairs;
        for (const NamedSize& size : analysis_.sizes().all()) {
            if (const std::string alias = labeller_.aliasOf(size.name); alias != size.name)
                pairs.push_back(printable(fmt::format("{} is {}", alias, size.name)));
        }
        return fmt::format("{}", fmt::join(pairs, ", "));
    }

    std::uint32_t fillOf(const Box& box, const BoxText& text) const
    {
        if (box.node && scope_ &&
            analysis_.at(analysis_.site(scope_, box.node)).health == Health::Failed)
            return failedColour;
        return box.module && !nodeShownBy(diagram_, box) ? moduleColour : colourOf(text.purpose);
    }

    void drawRect(const Rect& rect, double radius, std::string_view fill, std::string_view stroke)
    {
        write(
            R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="{}" fill="{}" stroke="{}"/>)",
            rect.x, rect.y, rect.width, rect.height, radius, fill, stroke);
    }

    void drawText(Point at, std::string_view anchor, std::uint32_t colour, std::string_view xml)
    {
        write(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="#{:06x}">{}</text>)", at.x,
              at.y, anchor, colour, xml);
    }

    void drawEdge(const Edge& edge)
    {
        const std::span<const Point> points = diagram_.pointsOf(edge);
        std::string path = fmt::format("M{:.1f} {:.1f}", points[0].x, points[0].y);
        for (const auto [from, to] : points | std::views::pairwise)
            path += fmt::format("C{0:.1f} {1:.1f} {2:.1f} {1:.1f} {2:.1f} {3:.1f}", from.x,
                                (from.y + to.y) / 2, to.x, to.y);
        const Kind kind = kindOf(diagram_[edge.from]);
        write(R"(<path d="{}" fill="none" stroke="#{:06x}"{}/>)", path, colourOf(kind),
              isOnHost(kind) ? R"( stroke-dasharray="5 3")" : "");
    }

    void drawBox(const Box& box)
    {
        const BoxText text = textOf(diagram_, box, analysis_, scope_);
        const Rect& rect = box.rect;
        const std::string fill = fmt::format("#{:06x}", fillOf(box, text));
        const double header = std::min(rect.height, metrics::titleHeight);
        drawRect(rect, box.value ? header / 2 : 5, box.value ? "#eef1f5" : "#ffffff", fill);
        if (!box.value)
            drawRect({rect.x, rect.y, rect.width, header}, 5, fill, "none");
        drawText({rect.centre().x, rect.y + header / 2 + 4}, "middle",
                 box.value ? 0x1f2328 : 0xffffff, asXml(text.title, rect.width));
        double y = rect.y + header - 1;
        for (const auto& [name, value, input] : text.rows) {
            y += metrics::rowHeight;
            const double nameWidth =
                std::min(labelLetterWidth * static_cast<double>(name.size() + 1), rect.width / 2);
            drawText({rect.x + 7, y}, "start", 0x656d76, asXml(name, nameWidth));
            drawText({rect.right() - 7, y}, "end", 0x1f2328,
                     asXml(value, rect.width - nameWidth - 8));
        }
    }

    const Diagram& diagram_;
    const Analysis& analysis_;
    ScopeId scope_;
    Labeller labeller_;
    std::string text_;
};

} // namespace

std::string toSvg(const Diagram& diagram, const Analysis& analysis, ScopeId scope)
{
    return Painter(diagram, analysis, scope).svg();
}

std::string toDot(const Diagram& diagram, const Analysis& analysis, ScopeId scope)
{
    return Painter(diagram, analysis, scope).dot();
}

} // namespace fixpoint
