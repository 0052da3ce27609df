#pragma once

#include "core/ir/model.h"

#include <set>

namespace fixpoint {

/// The place that a model is saved to: what lies there, and which of it others still need.
class Destination {
public:
    Destination(const std::filesystem::path& path, const ModelSource& source);

    bool holdsModel() const { return holdsModel_; }
    /// Throws a Refusal where the place holds the weights of a model.
    void refuseIfWeights();

    /// Beside the model file. Behind a link, it is where the replaced model has its data.
    const std::filesystem::path& dataFolder() const { return dataFolder_; }
    /// The data files of the model that is replaced.
    const std::vector<std::filesystem::path>& oldData() const { return oldData_; }
    /// Those of them that nothing needs after the save.
    std::vector<std::filesystem::path> releasedData();

    /// A name for data that no file has, and that no other model refers to.
    std::string freeDataName();
    /// The name that the new data should end up with, once the released files are gone.
    std::string finalDataName();

private:
    bool isNeededByOthers(const std::filesystem::path& file);
    void findNeedsOfOthers();
    bool isFree(const std::string& name);
    /// Whether a reader in the link's folder or the target's would find another file by that name.
    bool isShadowed(const std::string& name) const;

    const ModelSource& source_;
    std::filesystem::path path_;
    std::filesystem::path modelFile_;
    /// The model file's, and that of a link to it.
    std::set<std::filesystem::path> folders_;
    std::filesystem::path dataFolder_;
    bool holdsModel_ = false;
    std::vector<std::filesystem::path> oldData_;
    /// Other models and their data, with all links resolved. Finding them reads the whole folder.
    std::optional<std::set<std::filesystem::path>> needed_;
};

} // namespace fixpoint
