#pragma once

#include "widgets/document/document.h"

#include <QWidget>

namespace fixpoint {

inline constexpr const char* modelFileFilter =
    "ONNX models (*.onnx *.onnxtxt *.onnxtext);;Protobuf text and JSON (*.textproto *.txtpb "
    "*.pbtxt *.prototxt *.json *.onnxjson);;All files (*)";

/// Asks for a second model and loads it. The document reports a failure.
void chooseModel(QWidget* parent, Document& document,
                 const std::function<void(Model, const QString& name)>& use);

} // namespace fixpoint
