#pragma once

#include "core/edit/edit.h"

// What a runtime or a device can run. docs/cost.md gives the format of its file.

namespace fixpoint {

struct OpsetRange {
    int first = 1;
    int last = INT32_MAX;

    bool contains(int opset) const { return opset >= first && opset <= last; }
};

/// One way to run an operator.
struct Kernel {
    /// Of the operator's own versions.
    OpsetRange versions;
    /// By type variable; "*" stands for the first input. Any other takes all types.
    std::map<std::string, std::vector<DType>> types;
    /// The texts or numbers that an attribute may have.
    std::map<std::string, std::vector<std::string>> attributes;
};

struct Target {
    std::string title;
    OpsetRange opsets;
    std::size_t greatestRank = maxRank;
    bool needsStaticSizes = false;
    /// Whether it runs an operator without a kernel by the standard's definition.
    bool expands = false;
    /// Whether it runs float16 with a float32 kernel.
    bool widens = false;
    /// By name, after the domain and a dot where there is one.
    std::map<std::string, std::vector<Kernel>> kernels;
};

std::vector<std::string> builtInTargets();
Result<Target> loadTarget(const std::string& nameOrFile);
/// An error is a clause that names the line.
Result<Target> parseTarget(std::string_view text);

/// Each text gives the reason. One that concerns the whole model has no node.
std::vector<Warning> unsupportedIn(const TypedGraph& types, const Target& target);

using TypeChanges = std::map<DType, DType>;
/// Whether a kernel takes the node once its element types are changed so.
bool hasKernel(const TypedGraph& types, SiteId site, const Target& target,
               const TypeChanges& changes);
/// Whether the target would fail on the node in a float of 16 bits. It widens only float16, and
/// only where no kernel takes that type, even one that then rejects the node's attributes.
bool failsInHalf(const TypedGraph& types, SiteId site, const Target& target,
                 DType half = DType::Float16);

} // namespace fixpoint
