#include "widgets/common/form_dialog.h"
#include "widgets/document/document.h"
#include "widgets/window/dialogs.h"

namespace fixpoint {

void askToPreview(FormDialog& dialog, Document& document, std::function<void()> start)
{
    const auto isWaiting = std::make_shared<bool>(false);
    QObject::connect(&dialog, &QDialog::rejected, &document, [isWaiting, &document] {
        if (*isWaiting)
            document.cancelPreview();
    });
    dialog.askAndWait("Preview",
                      [=, open = QPointer(&dialog), &document, start = std::move(start)] {
                          start();
                          *isWaiting = true;
                          document.awaitPreview([=](const Result<>& result) {
                              *isWaiting = false;
                              if (open)
                                  open->conclude(result);
                          });
                      });
}

} // namespace fixpoint
