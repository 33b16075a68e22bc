-- Drives the language server from a real Neovim, on a copy of the example.
-- Usage, with package-sdk on PATH: nvim --headless --clean -l editors/nvim/test.lua

local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local workspace = vim.fn.tempname() .. " счета"
local package = workspace .. "/supplier-invoice"
vim.fn.mkdir(workspace, "p")
assert(vim.system({ "cp", "-r", here .. "/../../examples/supplier-invoice", package }):wait().code == 0)

local function see(what, holds)
  assert(vim.wait(60000, holds, 10), "did not see " .. what)
  io.stdout:write("saw " .. what .. "\n")
end

-- Puts the cursor on the last character of the first match.
local function go_to(text)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search("\\V" .. text, "eW") > 0, "no " .. text)
end

vim.opt.runtimepath:append(here)
vim.lsp.enable("package_sdk")
vim.cmd.edit(vim.fn.fnameescape(package .. "/processes/supplier-invoice.yaml"))
local process = vim.api.nvim_get_current_buf()
see("the server attach", function()
  return #vim.lsp.get_clients({ bufnr = process, name = "package_sdk" }) == 1
end)
local client = vim.lsp.get_clients({ bufnr = process })[1]

vim.cmd([[%s/'Invoice ' + data.number/'Счёт 🧾 ' + data.numbr/]])
see("a diagnostic under the misspelt field", function()
  local found = vim.diagnostic.get(process)[1]
  return found and vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col) == "numbr"
end)

go_to("🧾 ' + data.n")
local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
local items = assert(client:request_sync("textDocument/completion", at, 60000, process)).result
see("the field among the completions", function()
  return vim.iter(items):any(function(item)
    return item.label == "number"
  end)
end)

vim.cmd([[%s/data.numbr/data.number/]])
see("the diagnostic go", function()
  return #vim.diagnostic.get(process) == 0
end)

go_to("taskType: invoice")
vim.lsp.buf.definition()
see("the definition of the task type", function()
  return vim.api.nvim_get_current_line() == "key: invoice-match"
end)

vim.api.nvim_set_current_buf(process)
go_to("id: matching")
vim.lsp.buf.rename("three-way-match")
see("the rename reach an expression", function()
  return vim.fn.search([=[\Vstage['three-way-match'].completed]=], "nw") > 0
end)
vim.cmd("silent wall")
local tested = vim.system({ "package-sdk", "test", package }):wait()
assert(tested.code == 0, tested.stdout)
io.stdout:write("saw the renamed package pass its scenarios\n")
