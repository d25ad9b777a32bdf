extension Nib {
  /// Reads a xib, a storyboard, a nib, a nib bundle or a compiled storyboard.
  ///
  /// The format is told from the contents. Nothing in them can make it read another folder.
  public init(contentsOf url: URL) throws(NibError) {
    guard url.isFileURL else {
      throw NibError(.fileSystem, "'\(url)' is not a file URL; make it with URL(filePath:)")
    }
    try self.init(path: url.path)
  }

  /// Reads the contents of a xib, a storyboard or a nib.
  public init(data: Data) throws(NibError) { try self.init(bytes: Array(data)) }

  /// Reads the text of a xib or a storyboard.
  public init(xml: String) throws(NibError) { try self.init(bytes: Array(xml.utf8)) }

  package init(bytes: [UInt8]) throws(NibError) {
    guard case .nib(let compiled) = try NibContents(bytes) else {
      throw NibError(.notANib, "this is only the index of a compiled storyboard; open its folder")
    }
    self = compiled.nib
  }

  package init(path: String) throws(NibError) {
    let (contents, file) = try NibFile(path: path).contents()
    switch contents {
    case .nib(let compiled):
      self = compiled.nib
      if platform == .iOS, Self.hasTelevisionView(compiled, in: NibFile(path: path).folder) {
        platform = .tvOS
      }
    case .storyboardIndex(let index):
      do {
        self = try CompiledStoryboard.read(file.folder, index: index)
      } catch {
        throw error.located(in: path)
      }
    }
    self.file = format == .compiledStoryboard ? path : file.path
    warnings = warnings.map { [file = self.file] in $0.located(in: file) }
  }

  /// A controller's nib holds no view, so its platform shows only in the view's nib beside it.
  private static func hasTelevisionView(_ compiled: CompiledNib, in folder: NibFile) -> Bool {
    guard let link = compiled.viewLinks.first,
      let view = try? folder.members()[link.nibName + ".nib"]?.singleNib()
    else { return false }
    return view.nib.platform == .tvOS
  }
}
