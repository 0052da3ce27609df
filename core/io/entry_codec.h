#pragma once

#include "core/ir/model.h"
#include "core/wire/onnx_fields.h"
#include "core/wire/wire_reader.h"

namespace fixpoint {

/// Reads a StringStringEntryProto.
inline MetadataEntry readEntry(WireReader message)
{
    MetadataEntry entry;
    while (message.next()) {
        if (message.tag() == EntryField::Key)
            message.readText(entry.key, entry.otherFields);
        else if (message.tag() == EntryField::Value)
            message.readText(entry.value, entry.otherFields);
        else
            message.keep(entry.otherFields);
    }
    return entry;
}

} // namespace fixpoint
