import MortalSystem
import MortalXML

/// What one file holds, which is told from its bytes and never from its name.
enum NibContents {
  case nib(CompiledNib)
  case storyboardIndex(StoryboardIndex)

  init(_ bytes: [UInt8]) throws(NibError) {
    let budget = WorkBudget(fileSize: bytes.count)
    if let reason = bytes.reasonForNoContents { throw NibError(.notANib, reason) }
    if bytes.mayOpen(with: "<"), let source = try Self.source(bytes, budget: budget) {
      self = .nib(CompiledNib(source))
      return
    }
    do {
      self = .nib(try CompiledNib.read(bytes, budget: budget, depth: 0))
    } catch {
      guard error.code == .notANib, let index = StoryboardIndex(bytes) else { throw error }
      self = .storyboardIndex(index)
    }
  }

  /// Reads a xib or a storyboard. Returns `nil` for a property list.
  private static func source(_ bytes: [UInt8], budget: WorkBudget) throws(NibError) -> Nib? {
    do {
      var xml = try XMLReader(bytes)
      guard case .start(let root) = try xml.step(), root.name != "plist" else { return nil }
      switch root.name {
      case "document": return try DocumentReader.read(xml, root: root)
      case "archive":
        let type = xml.attribute("type", of: root) ?? ""
        return try EditorGraph.nib(
          from: XibArchiveReader.read(xml, budget: budget), type: type)
      default:
        throw NibError(
          .notANib, "this is not a xib or a storyboard: its root is <\(root.name)>", line: root.line
        )
      }
    } catch let error as XMLError {
      throw NibError(.damaged, error.message, line: error.line)
    } catch {
      throw error as? NibError ?? NibError(.damaged, "\(error)")
    }
  }
}
