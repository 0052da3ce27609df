#pragma once

class QWidget;

namespace fixpoint {

class Document;

enum class SampleSource { Folder, File };

void askForSamples(QWidget* parent, Document& document, SampleSource source);
/// How samples are prepared and outputs are read. It is stored beside a model that has a file.
void askForSetup(QWidget* parent, Document& document);
/// For the boxes, masks, images or sounds of the state on show.
void askToSaveAnswers(QWidget* parent, Document& document);

} // namespace fixpoint
