/// Chooses the file to read in a folder that holds several forms of one nib.
enum NibBundle {
  /// The names of the compiled forms, in the order in which the frameworks prefer them.
  private static let compiledNames = ["keyedobjects", "objects", "runtime"]

  /// A compiled storyboard's index, or else the form that the newest system would load.
  ///
  /// The editor's copy is the last resort, unless all that is left is a typedstream.
  static func mainFile(in folder: NibFile) throws(NibError) -> NibFile {
    let files = try folder.members().filter { !$0.value.isFolder }
    if let index = files["Info.plist"] {
      // The folder's name counts only so that a damaged index is reported as such.
      let isNamedAsOne = URL(filePath: folder.path).pathExtension == "storyboardc"
      if try StoryboardIndex(index.bytes()) != nil || isNamedAsOne { return index }
    }

    let ranked = files.keys.compactMap { name in rank(of: name).map { (name: name, rank: $0) } }
      .sorted {
        $0.rank == $1.rank ? $0.name < $1.name : $1.rank.lexicographicallyPrecedes($0.rank)
      }
    let candidates = (ranked.map(\.name) + ["designable.nib", "designable.storyboard"]).compactMap {
      files[$0]
    }
    for file in candidates where !NibContents.isTypedStream(try file.bytes()) { return file }
    if let file = candidates.first { return file }
    throw NibError(
      .notANib,
      "this folder is neither a nib bundle nor a compiled storyboard; give one xib, storyboard or nib"
    ).located(in: folder.path)
  }

  /// Higher for a better form. The system's version may follow, as in `objects-11.0+.nib`.
  private static func rank(of name: String) -> [Int]? {
    guard name.hasSuffix(".nib"),
      let form = compiledNames.firstIndex(of: String(name.prefix(while: \.isLetter)))
    else { return nil }
    return [-form] + name.split { !$0.isNumber }.compactMap { Int($0) }
  }
}
