from sklearn.datasets import load_diabetes
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

# Keep 30% of the rows as test rows.
X, y = load_diabetes(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(
    X,
    y,
    test_size=0.3,
    random_state=0,
)

# Scale the features, and choose k by cross-validation with 5 folds.
steps = [("scale", StandardScaler()), ("knn", KNeighborsRegressor())]
choices = {"knn__n_neighbors": [1, 3, 5, 7, 9, 15, 25, 51]}
search = GridSearchCV(Pipeline(steps), choices, cv=5)
search.fit(X_train, y_train)

# Use the test rows once, at the end.
k = search.best_params_["knn__n_neighbors"]
print(f"k = {k}, test R² {search.score(X_test, y_test):.3f}")
