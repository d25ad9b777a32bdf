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
  // error: mark it @NotArchived if it is a cache
  lazy var notes: [String] = []
  // error: a tuple has no keys
  let origin: (Int, Int) = (0, 0)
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

@Archivable struct Login: Codable {
  var user = ""
  // error: CodingKeys leaves 'password' out
  var password = ""

  enum CodingKeys: String, CodingKey { case user }

  // warning: only a class has this hook
  func didLoadAll(_ context: LoadContext) {}
}

@Archivable enum Weather {
  @ArchiveFallback case unknown
  // error: another case is the fallback already
  @ArchiveFallback case other
}

@Archivable enum Reading {
  // error: cannot have associated values
  @ArchiveFallback case unknown(Int)
}

enum Unmarked: String {
  // error: a case of an @Archivable enum
  @ArchiveFallback case unknown
}

// error: belongs on an @Archivable class or struct
@RetiredKeys("password") struct Profile: Codable {}

// error: belongs on a class, a struct or an enum
@Archivable actor Worker {}
