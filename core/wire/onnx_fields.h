#pragma once

#include <cstdint>

// The field numbers of onnx.proto that Fixpoint reads, by message.

namespace fixpoint {

struct ModelField {
    enum : std::uint32_t {
        IrVersion = 1,
        ProducerName = 2,
        ProducerVersion = 3,
        DocString = 6,
        Graph = 7,
        OpsetImport = 8,
        Metadata = 14,
        Functions = 25,
    };
};

struct GraphField {
    enum : std::uint32_t {
        Node = 1,
        Name = 2,
        Initializer = 5,
        Input = 11,
        Output = 12,
        ValueInfo = 13,
        SparseInitializer = 15,
    };
};

struct FunctionField {
    enum : std::uint32_t {
        Name = 1,
        Input = 4,
        Output = 5,
        Node = 7,
        OpsetImport = 9,
        Domain = 10,
        Defaults = 11,
        ValueInfo = 12,
        Overload = 13,
    };
};

struct NodeField {
    enum : std::uint32_t {
        Input = 1,
        Output = 2,
        Name = 3,
        OpType = 4,
        Attribute = 5,
        Domain = 7,
        Overload = 8,
        Metadata = 9,
    };
};

struct AttributeField {
    enum : std::uint32_t {
        Name = 1,
        Float = 2,
        Int = 3,
        String = 4,
        Tensor = 5,
        Graph = 6,
        Floats = 7,
        Ints = 8,
        Strings = 9,
        Tensors = 10,
        Graphs = 11,
        TypeProto = 14,
        TypeProtos = 15,
        Type = 20,
        Reference = 21,
        SparseTensor = 22,
        SparseTensors = 23,
    };
};

struct TensorField {
    enum : std::uint32_t {
        Dims = 1,
        DataType = 2,
        FloatData = 4,
        Int32Data = 5,
        StringData = 6,
        Int64Data = 7,
        Name = 8,
        RawData = 9,
        DoubleData = 10,
        UInt64Data = 11,
        ExternalData = 13,
        DataLocation = 14,
    };
};

struct SparseField {
    enum : std::uint32_t { Values = 1, Indices = 2, Dims = 3 };
};

struct ValueInfoField {
    enum : std::uint32_t { Name = 1, Type = 2 };
};

struct TypeField {
    enum : std::uint32_t { Tensor = 1, Sequence = 4, Map = 5, SparseTensor = 8, Optional = 9 };
};

/// Opset imports, string pairs and the parts of a type all number their fields 1 and 2.
struct PairField {
    enum : std::uint32_t { First = 1, Second = 2 };
};

} // namespace fixpoint
