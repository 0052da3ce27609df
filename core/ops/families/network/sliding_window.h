#pragma once

#include "core/ops/processor.h"
#include "core/ops/rule_context.h"

// What convolution and pooling share: a window that slides over the spatial axes of an image.

namespace fixpoint {

/// Where an image has its channels. The standard always puts them right after the batch.
enum class Channels { First, Last };

/// The sizes of a batch of images, of any number of spatial axes.
struct Images {
    Dim batch;
    Dim channels;
    Shape spatial;

    Shape shape(Channels order = Channels::First) const;
};

Images imagesOf(RuleContext& node, std::size_t input, std::size_t spatialRank,
                Channels order = Channels::First);

/// The window along one axis.
struct Window {
    Dim kernel;
    Dim stride = 1;
    Dim dilation = 1;
    Dim padBefore = 0;
    Dim padAfter = 0;

    /// How many positions it covers, gaps included.
    Dim reach() const { return dilation * (kernel - 1) + 1; }
    /// How far it can move along an axis of this size; negative where it does not fit.
    Dim slack(Dim size) const { return size + padBefore + padAfter - reach(); }
    /// The number of places that it takes.
    Dim positions(Dim size) const { return slack(size) / stride + 1; }
    /// The least size that has so many places.
    Dim sizeFor(Dim places) const { return stride * (places - 1) + reach() - padBefore - padAfter; }
};

/// A list attribute with `perAxis` entries for each spatial axis; nothing where absent or empty.
std::optional<Shape> spatialAttribute(RuleContext& node, std::string_view name,
                                      std::size_t spatialRank, std::int64_t least,
                                      std::size_t perAxis = 1);

/// One window for each size of the kernel, from the attributes strides, dilations and pads.
/// They are not padded where auto_pad is set.
std::vector<Window> windowsOf(RuleContext& node, const Shape& kernel);

/// Whether auto_pad takes the place of pads.
bool padsAutomatically(const RuleContext& node);
/// Whether auto_pad asks for padding that makes the size depend on the stride alone.
bool padsToSame(const RuleContext& node);
Choice autoPadChoice();

/// Requires that the window has at least one place on the axis that `axisName` names.
bool requireWindowFits(RuleContext& node, const Window& window, Dim size,
                       std::string_view axisName);

/// The name of a spatial axis of an input, for messages.
std::string spatialAxisName(const RuleContext& node, std::size_t input, std::size_t axis,
                            Channels order = Channels::First);

} // namespace fixpoint
