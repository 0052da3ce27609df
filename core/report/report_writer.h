#pragma once

#include "core/infer/causes.h"
#include "core/report/reports.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace fixpoint {

using Json = nlohmann::json;

/// Collects a report in both forms, and keeps what was asked for.
class ReportWriter {
public:
    explicit ReportWriter(Format format) : format_(format) {}

    bool hasJson() const { return format_ == Format::Json || format_ == Format::Both; }
    bool hasText() const { return format_ != Format::Json; }
    Json& operator[](std::string_view key) { return json_[key]; }

    template <class... Args>
    void line(fmt::format_string<Args...> format, Args&&... args)
    {
        if (hasText())
            text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
    }
    /// The version of ONNX Runtime that ran; empty where none did.
    void nameRuntime(std::string_view version)
    {
        json_["runtime"] = version.empty() ? Json() : Json(version);
        if (!version.empty())
            line("Run in ONNX Runtime {}.", version);
    }
    /// Writes its lines, and gives its entry for the list of problems.
    Json problem(const TypedGraph& types, const Cause& cause, const Diagnosis& diagnosis);

    Report finish(bool passed);
    /// Ends with the problems, and then any last line. It has passed where none is an error.
    Report finish(const TypedGraph& types, std::string_view lastLine = {});

private:
    Format format_;
    Json json_{{"version", 1}};
    std::string text_;
};

Json toJson(const Type& type);
/// The verdict, its reason, the outputs and the runtime.
Json toJson(const Judgement& judgement);

} // namespace fixpoint
