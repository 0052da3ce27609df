#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Quantise {
    static constexpr EditInfo info{
        .name = "quantise",
        .title = "Quantise",
        .purpose = "Stores the weights in 8 or 4 bits. Every layer starts narrow, and those that "
                   "harm the outputs "
                   "most get more bits, as far as the budget goes. The model is simplified first.",
        .example = "--samples photos --form static --megabytes 26",
        .sentence = "Quantise"};

    std::filesystem::path samples;
    std::string form = "auto";
    double megabytes = 0;
    double tolerance = 0;
    double slowdown = 0.03;
    std::string target = "onnxruntime-cpu";
    bool hasSevenBits = false;
    /// Each is NAME=BITS.
    std::vector<std::string> pins;
    std::vector<std::string> skip;

    Parameters parameters();
    void apply(Draft& draft) const;
    /// In place of any pin of that name.
    void pin(std::string_view name, int bits);
};

} // namespace fixpoint
