---@type vim.lsp.Config
return {
  cmd = { "package-sdk", "lsp" },
  filetypes = { "yaml" },
  -- One server for a repository of packages, so that an edit in one reaches those that require it.
  ---@param buffer integer
  ---@param attach fun(root: string)
  root_dir = function(buffer, attach)
    local package = vim.fs.root(buffer, "package.yaml")
    if package then
      attach(vim.fs.root(package, ".git") or vim.fs.dirname(package))
    end
  end,
}
