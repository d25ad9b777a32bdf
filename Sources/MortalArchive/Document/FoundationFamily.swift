/// The classes of Foundation that are read as plain values, grouped by how they are stored.
enum FoundationFamily: Sendable {
  case null, list, dictionary, countedSet, string, data, date, number, url, uuid, decimal

  init?(className: String) {
    switch className {
    case "NSNull": self = .null
    case "NSArray", "NSMutableArray", "NSSet", "NSMutableSet", "NSOrderedSet",
      "NSMutableOrderedSet":
      self = .list
    case "NSDictionary", "NSMutableDictionary": self = .dictionary
    case "NSCountedSet": self = .countedSet
    case "NSString", "NSMutableString": self = .string
    case "NSData", "NSMutableData": self = .data
    case "NSDate": self = .date
    case "NSNumber": self = .number
    case "NSURL": self = .url
    case "NSUUID": self = .uuid
    case "NSDecimalNumber", "NSDecimalNumberPlaceholder": self = .decimal
    default: return nil
    }
  }
}
