// Each comment gives words of the one error that the next line must get.
import MortalArchive

final class Plain {}
struct Loose {}
protocol Delegate: AnyObject {}
final class Copied: Codable {}

@Archivable final class Model {
  // error: mark the type @Archivable, make it Codable
  var plain: Plain?
  // error: mark the type @Archivable, make it Codable
  var nested: [String: [Loose]] = [:]
  // error: mark the type @Archivable, make it Codable
  var inferred = Loose()
  // error: must refer to an @Archivable class
  weak var copied: Copied?
  // error: must inherit from AnyObject and Archivable
  weak var delegate: (any Delegate)?
  // error: a closure is not data
  var onChange: (() -> Void)?
  // error: a tuple has no keys
  var size: (Int, Int) = (0, 0)
  // error: could be any type
  var info: [String: Any] = [:]
  // error: make it a var
  let id = UUID()
  // error: needs a default value
  @NotArchived var cache: Int
  var first = 0
  // error: another property has the key
  @ArchiveKey("first") var second = 0
  #if os(Linux)
    // error: is inside #if
    var sometimes = 0
  #endif

  // warning: this is not called after loading
  func didLoad() {}
}

// error: belongs on a class, a struct or an enum
@Archivable actor Worker {}
