// The window's menus and their shortcuts.
#pragma once

namespace ks {

class MainWindow;

void createMenus(MainWindow& window);

} // namespace ks
