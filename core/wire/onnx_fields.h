#pragma once

#include "core/wire/wire_tag.h"

// The fields of onnx.proto that Fixpoint reads, by message.

namespace fixpoint {

struct ModelField {
    enum : WireTag {
        IrVersion = varintTag(1),
        ProducerName = delimitedTag(2),
        ProducerVersion = delimitedTag(3),
        DocString = delimitedTag(6),
        Graph = delimitedTag(7),
        OpsetImport = delimitedTag(8),
        Metadata = delimitedTag(14),
        Functions = delimitedTag(25),
    };
};

struct GraphField {
    enum : WireTag {
        Node = delimitedTag(1),
        Name = delimitedTag(2),
        Initializer = delimitedTag(5),
        Input = delimitedTag(11),
        Output = delimitedTag(12),
        ValueInfo = delimitedTag(13),
        SparseInitializer = delimitedTag(15),
    };
};

struct FunctionField {
    enum : WireTag {
        Name = delimitedTag(1),
        Input = delimitedTag(4),
        Output = delimitedTag(5),
        Node = delimitedTag(7),
        OpsetImport = delimitedTag(9),
        Domain = delimitedTag(10),
        Defaults = delimitedTag(11),
        ValueInfo = delimitedTag(12),
        Overload = delimitedTag(13),
        Metadata = delimitedTag(14),
    };
};

struct NodeField {
    enum : WireTag {
        Input = delimitedTag(1),
        Output = delimitedTag(2),
        Name = delimitedTag(3),
        OpType = delimitedTag(4),
        Attribute = delimitedTag(5),
        Domain = delimitedTag(7),
        Overload = delimitedTag(8),
        Metadata = delimitedTag(9),
    };
};

struct AttributeField {
    enum : WireTag {
        Name = delimitedTag(1),
        Float = wireTag(2, WireType::Fixed32),
        Int = varintTag(3),
        String = delimitedTag(4),
        Tensor = delimitedTag(5),
        Graph = delimitedTag(6),
        Floats = wireTag(7, WireType::Fixed32),
        Ints = varintTag(8),
        Strings = delimitedTag(9),
        Tensors = delimitedTag(10),
        Graphs = delimitedTag(11),
        DocString = delimitedTag(13),
        TypeProto = delimitedTag(14),
        TypeProtos = delimitedTag(15),
        Type = varintTag(20),
        Reference = delimitedTag(21),
        SparseTensor = delimitedTag(22),
        SparseTensors = delimitedTag(23),
    };
};

struct TensorField {
    enum : WireTag {
        Dims = varintTag(1),
        DataType = varintTag(2),
        FloatData = wireTag(4, WireType::Fixed32),
        Int32Data = varintTag(5),
        StringData = delimitedTag(6),
        Int64Data = varintTag(7),
        Name = delimitedTag(8),
        RawData = delimitedTag(9),
        DoubleData = wireTag(10, WireType::Fixed64),
        UInt64Data = varintTag(11),
        ExternalData = delimitedTag(13),
        DataLocation = varintTag(14),
    };
};

struct SparseField {
    enum : WireTag { Values = delimitedTag(1), Indices = delimitedTag(2), Dims = varintTag(3) };
};

struct ValueInfoField {
    enum : WireTag { Name = delimitedTag(1), Type = delimitedTag(2) };
};

struct TypeField {
    enum : WireTag {
        Tensor = delimitedTag(1),
        Sequence = delimitedTag(4),
        Map = delimitedTag(5),
        SparseTensor = delimitedTag(8),
        Optional = delimitedTag(9)
    };
};

/// Of a dense or a sparse tensor.
struct TensorTypeField {
    enum : WireTag { DataType = varintTag(1), Shape = delimitedTag(2) };
};

/// Of a sequence or an optional.
struct HolderTypeField {
    enum : WireTag { Held = delimitedTag(1) };
};

struct MapTypeField {
    enum : WireTag { KeyType = varintTag(1), Held = delimitedTag(2) };
};

struct ShapeField {
    enum : WireTag { Dim = delimitedTag(1) };
};

struct DimField {
    enum : WireTag { Number = varintTag(1), Name = delimitedTag(2) };
};

struct OpsetField {
    enum : WireTag { Domain = delimitedTag(1), Version = varintTag(2) };
};

/// Of metadata, and of the description of external data.
struct EntryField {
    enum : WireTag { Key = delimitedTag(1), Value = delimitedTag(2) };
};

} // namespace fixpoint
