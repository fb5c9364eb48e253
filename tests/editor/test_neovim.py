import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "editors.md"
# Types a slip, and then takes the fix that is offered for each fault until none is left.
SESSION = """
vim.ui.select = function(items, _, choose) choose(items[1]) end
local function await(condition) assert(vim.wait(90000, condition, 20)) end
local function mend(words)
  local fault
  await(function()
    fault = vim.diagnostic.get(0)[1]
    return fault and fault.message:find(words)
  end)
  local tick = vim.b.changedtick
  vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
  vim.lsp.buf.code_action()
  await(function() return vim.b.changedtick ~= tick end)
end
vim.api.nvim_buf_set_lines(0, 1, 1, true, { 'if mood="😀" and age between 1 and 5 then y=a' })
mend("range")
mend("can never fire")
if vim.lsp.buf.format then
  vim.lsp.buf.format({ timeout_ms = 90000 })
else -- before Neovim 0.8
  vim.lsp.buf.formatting_sync(nil, 90000)
end
vim.cmd("write")
"""


@pytest.mark.services
def test_neovim_mends_and_formats_a_file_with_the_manuals_set_up(write):
    write("init.lua", re.search(r"```lua\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1])
    write("session.lua", SESSION)
    path = write("m.rules", "if age > 9 and age < 8 then y = a\notherwise y = b\n")
    home = {f"XDG_{kind}_HOME": str(Path.cwd()) for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["nvim", "--headless", "-n", "-u", "init.lua", path, "+luafile session.lua", "+quit!"],
        env=os.environ | home | {"PATH": programs},
        stdin=subprocess.DEVNULL,
        timeout=200,
        check=True,
    )
    mended = 'if mood = "😀" and 1 <= age <= 5 then y = a\notherwise y = b\n\nformat 2\n'
    assert path.read_text("utf-8") == mended
